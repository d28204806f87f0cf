const TEST_DIRECTORY =
  /(?:^|\/)(?:tests?|__tests?__|__mocks__|__snapshots__|testdata|e2e|cypress|(?:unit|integration|functional|js)[_-]?tests?|[^/]+[._-]tests)\//i;
/** Source sets of Gradle and test targets of Xcode: `androidTest`, `AppUITests`. */
const TEST_TARGET = /(?:^|\/)(?:src\/\w+Test|\w+[a-zI]Tests)\//;
/** A `spec` directory contains specifications as often as tests, so only its scripts count. */
const SPEC_SCRIPT = /(?:^|\/)specs?\/.*\.(?:rb|lua|cr|[cm]?jsx?|coffee)$/;

const TEST_FILE = new RegExp(
  [
    /[._-](?:tests?|unittest)\.\w+(?:\.snap)?$/, // a_test.go, a.test.ts, a-test.js
    /\.(?:spec|cy|e2e|e2e-spec|test-d)\.[cm]?[jt]sx?$|_spec\.(?:rb|lua|cr|js)$/,
    /^test[_-].*\.(?:py|rb|c|cc|cpp|lua|sh|[cm]?js|[Rr])$/,
    /^(?:tests?\.(?:py|rs|[cm]?[jt]sx?)|conftest\.py)$/,
    /(?:[A-Za-z\d]Tests?|TestCase|[a-z]IT|^Test[A-Z]\w*)\.(?:java|kt|scala|groovy|cs|fs|vb|php|swift|m|cpp)$/,
    /(?:Spec|Suite)\.(?:scala|groovy|hs)$|_SUITE\.erl$|\.(?:bats|feature|t)$/,
  ].map((pattern) => pattern.source).join("|"),
);

/** Whether a path, relative to its repository, is a test or a test's support file by its language's conventions. */
export function isTestPath(path: string): boolean {
  return TEST_FILE.test(path.slice(path.lastIndexOf("/") + 1)) || TEST_DIRECTORY.test(path) || TEST_TARGET.test(path) ||
    SPEC_SCRIPT.test(path);
}

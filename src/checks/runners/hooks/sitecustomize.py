"""Loaded through PYTHONPATH by every Python process of a check. Writes hook reports for pytest and unittest.

A `-p` or `--junitxml` in PYTEST_ADDOPTS would fail where PYTHONPATH is replaced, or replace the configured report.
"""
import os
import sys

DIRECTORY = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
MAX_ERROR_LENGTH = 16384


class Report:
    """The Python counterpart of report.cjs."""

    # True while a runner is active, so that one that a test starts in this process writes no report.
    is_open = False

    def __init__(self, runner):
        import json
        import time

        Report.is_open = True
        self.encode = json.dumps
        with open(os.path.join(DIRECTORY, "environment.json")) as file:
            restore_environment(json.load(file))
        name = "%d-%d.jsonl" % (time.monotonic() * 1e9, os.getpid())
        self.file = open(os.path.join(DIRECTORY, "reports", name), "a", buffering=1)
        self.write_line(runner=runner)

    def write_line(self, **record):
        try:
            self.file.write(self.encode(record) + "\n")
        except (OSError, ValueError):
            pass  # A report without an end line is treated as incomplete.

    def add_test(self, name, file, status, error=None, scope=None):
        # The end of a Python traceback names the error.
        self.write_line(name=name, file=file, status=status, error=error and error[-MAX_ERROR_LENGTH:], scope=scope)

    def close(self, has_finished, may_omit_tests):
        if has_finished:
            self.write_line(end=True, mayOmitTests=may_omit_tests)
        self.file.close()
        Report.is_open = False


def restore_environment(additions):
    for name, addition in additions.items():
        text, separator = addition["text"], addition["separator"]
        value = os.environ.get(name, "")
        if text not in value:
            continue
        value = value.replace(text + separator, "").replace(separator + text, "").replace(text, "")
        if value:
            os.environ[name] = value
        else:
            del os.environ[name]


class PytestPlugin:
    def __init__(self):
        self.report = None
        self.results = {}
        self.was_interrupted = False

    def pytest_sessionstart(self, session):
        self.session = session
        if not Report.is_open and not hasattr(session.config, "workerinput"):
            self.report = Report("pytest")

    def pytest_collectreport(self, report):
        if not report.passed:
            self.results[report.nodeid] = (report.outcome, format_pytest_error(report), "file")

    def pytest_runtest_logreport(self, report):
        # A test has a report for its setup, its call, each subtest and its teardown.
        if self.results.get(report.nodeid, ("",))[0] == "failed":
            return
        if report.failed:
            self.results[report.nodeid] = ("failed", format_pytest_error(report), None)
        elif report.skipped or (report.passed and report.when == "call"):
            is_expected_failure = hasattr(report, "wasxfail")
            self.results[report.nodeid] = ("skipped" if is_expected_failure else report.outcome, None, None)

    def pytest_keyboard_interrupt(self):
        self.was_interrupted = True  # Also called for pytest.exit(), which can set exit code 0.

    def pytest_unconfigure(self):
        if not self.report:
            return
        for node_id, (status, error, scope) in self.results.items():
            path, _, name = node_id.partition("::")
            self.report.add_test(name or path, str(self.session.config.rootpath / path), status, error, scope)
        has_stopped = bool(self.was_interrupted or self.session.shouldfail or self.session.shouldstop)
        self.report.close(not self.was_interrupted or self.session.testsfailed > 0, has_stopped)


def format_pytest_error(report):
    if not report.failed:
        return None
    lines = report.longreprtext.splitlines()
    # Omit the source listings: keep the failing statement, the message and each frame's location.
    essential = [line for line in lines if line.startswith(("E ", "> ")) or (line[:1].strip() and ".py:" in line)]
    return "\n".join(essential if any(line.startswith("E ") for line in essential) else lines)


def instrument_pytest(module):
    get_config = module.get_config

    def get_config_with_plugin(*args, **kwargs):
        config = get_config(*args, **kwargs)
        if hasattr(type(config), "rootpath"):
            config.pluginmanager.register(PytestPlugin())
        return config

    module.get_config = get_config_with_plugin


def instrument_unittest(module):
    run = module.TextTestRunner.run

    def run_with_report(runner, suite):
        if Report.is_open:
            return run(runner, suite)
        report = Report("unittest")
        make_result = runner._makeResult
        runner._makeResult = lambda: observe_unittest_result(make_result(), report)
        result = None
        try:
            result = run(runner, suite)
            return result
        finally:
            del runner._makeResult
            report.close(result is not None, getattr(result, "shouldStop", False))

    module.TextTestRunner.run = run_with_report


def observe_unittest_result(result, report):
    def add_test(test, status, error=None):
        is_load_failure = type(test).__name__ == "_FailedTest"
        case = getattr(test, "test_case", test)
        file = getattr(sys.modules.get(type(case).__module__), "__file__", None)
        if is_load_failure:
            relative_path = test._testMethodName.replace(".", os.sep) + ".py"
            paths = (os.path.abspath(os.path.join(directory, relative_path)) for directory in sys.path)
            file = next((path for path in paths if os.path.exists(path)), None)
        text = error and result._exc_info_to_string(error, test)
        report.add_test(test.id(), file, status, text, "file" if is_load_failure else None)

    def observe(method_name, record):
        method = getattr(result, method_name)

        def call_and_record(*args, **kwargs):
            method(*args, **kwargs)
            try:
                record(*args, **kwargs)
            except Exception:
                pass  # A custom result class must not fail the tests.

        setattr(result, method_name, call_and_record)

    observe("addSuccess", lambda test: add_test(test, "passed"))
    observe("addFailure", lambda test, err: add_test(test, "failed", err))
    observe("addError", lambda test, err: add_test(test, "failed", err))
    observe("addSubTest", lambda test, subtest, err: err and add_test(test, "failed", err))
    observe("addSkip", lambda test, reason: add_test(test, "skipped"))
    observe("addExpectedFailure", lambda test, err: add_test(test, "skipped"))
    observe("addUnexpectedSuccess", lambda test: add_test(test, "failed"))
    return result


class PostImportFinder:
    """Calls a function after the first import of each module in `callbacks`."""

    def __init__(self, callbacks):
        self.callbacks = callbacks

    def find_spec(self, name, path=None, target=None):
        callback = self.callbacks.pop(name, None)
        if callback is None:
            return None
        import importlib.util

        spec = importlib.util.find_spec(name)
        if spec is None or type(spec.loader).__name__ != "SourceFileLoader":
            return spec
        exec_module = spec.loader.exec_module

        def exec_and_instrument(module):
            exec_module(module)
            try:
                callback(module)
            except AttributeError:
                pass  # Without a report, the results are parsed from the output.

        spec.loader.exec_module = exec_and_instrument
        return spec


def load_shadowed_module():
    """Imports the sitecustomize module that this one hides, if there is one."""
    sys.path[:] = [path for path in sys.path if os.path.dirname(path) != DIRECTORY]
    own_module = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        sys.modules["sitecustomize"] = own_module


if sys.version_info >= (3, 6):
    callbacks = {"_pytest.config": instrument_pytest, "unittest.runner": instrument_unittest}
    sys.meta_path.insert(0, PostImportFinder(callbacks))
load_shadowed_module()

import type { Explanation } from "../../code/index/explanation.ts";
import type { IndexStatus } from "../../code/index/status.ts";
import type { ServiceContext } from "../runtime/service_context.ts";
import { resolvePathInCheckout } from "./checkout_path.ts";
import { getIndexLocation, type QueryScope } from "./location.ts";

export interface IndexStatusResult {
  status: IndexStatus;
  explanation?: Explanation;
}

export async function explainPath(
  context: ServiceContext,
  scope: QueryScope,
  requestedPath: string,
): Promise<IndexStatusResult> {
  const location = getIndexLocation(context, scope);
  const path = await resolvePathInCheckout(scope.directory, location.checkout, requestedPath);
  const { withFreshIndex } = await import("../../code/index/location.ts");
  const { computeIndexStatus } = await import("../../code/index/status.ts");
  const { explainPath } = await import("../../code/index/explanation.ts");
  return withFreshIndex(
    location,
    (index) => ({ status: computeIndexStatus(index), explanation: explainPath(index, path) }),
  );
}

interface ReportedUsage {
  input_tokens: number | null;
  output_tokens: number | null;
  cost_usd: number | null;
}

/** Formats the values that an agent reported. It returns "" if there are none. */
export function formatAgentUsage({ input_tokens, output_tokens, cost_usd }: ReportedUsage): string {
  return [
    input_tokens !== null && `${input_tokens.toLocaleString("en")} tokens in`,
    output_tokens !== null && `${output_tokens.toLocaleString("en")} out`,
    cost_usd !== null && formatCost(cost_usd),
  ].filter(Boolean).join(", ");
}

export function formatCost(costUsd: number): string {
  return costUsd > 0 && costUsd < 0.01 ? "under $0.01" : `$${costUsd.toFixed(2)}`;
}

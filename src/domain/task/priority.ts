export const LOWEST_PRIORITY = 4;

/** Priority aliases accepted from users and external trackers. */
export const PRIORITY_NAMES: Record<string, number> = {
  critical: 0,
  urgent: 0,
  high: 1,
  medium: 2,
  normal: 2,
  low: 3,
  backlog: 4,
  p0: 0,
  p1: 1,
  p2: 2,
  p3: 3,
  p4: 4,
};

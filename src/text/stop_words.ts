const FUNCTION_WORDS =
  `a about after again all already also always am an and another any are aren as at be because been before
being both but by can cannot could couldn d did didn do does doesn doing don each either even for from had has hasn have
having he her here his how however i if in into is isn it its itself just like ll m may maybe me might more most much
must my no nor not now of on one only or other our out over re s same she should shouldn since so some something still
such t than that the their them then there these they this those though to too up us ve very via was wasn we were what
when where whether which while who why will with won would wouldn you your`;

/** Words that are common in bug reports and commit messages regardless of topic. */
const BUG_REPORT_WORDS =
  `actual actually behavior behaviour bug correctly currently describe expected fix fixed fixes hello hi
instead issue please problem properly reproduce see seem seems thank thanks think use used uses using work works`;

/** Lowercase words that are omitted from a query, unless it has no other words. */
export const STOP_WORDS: ReadonlySet<string> = new Set(`${FUNCTION_WORDS} ${BUG_REPORT_WORDS}`.split(/\s/));

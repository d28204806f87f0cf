/** The verbs that may start the name of an exported function. Add any verb that is missing, in alphabetical order. */
export const VERBS: ReadonlySet<string> = new Set(
  `abandon abort accept acquire add advance allocate allow analyze annotate append apply approve archive assert
  assign attach authorize await backdate begin bind block build bundle cache cancel capture change check choose cite
  claim clamp classify clean clear clone close collect combine commit compare compile complete compress compute
  concat configure confirm connect continue convert copy corrupt count create declare decode decompress decrement
  deduplicate define delete deliver derive describe deserialize detach detect diagnose diff disable discard discover
  dismiss dispatch dispose download drain drop edit emit enable encode end enforce enqueue ensure erase escape
  estimate evaluate evict exchange exclude execute expand expect expire explain export extend extract fetch fill
  filter finalize find finish fit flatten flush fold format generate get group handle hash hide highlight identify
  import include increment indent index infer initialize inject insert inspect install interrupt invalidate invoke
  isolate issue iterate join kill label launch limit link list listen load locate lock log lstat make map mark mask
  match materialize measure merge migrate mirror mock move mutate narrow normalize notify omit open pack pad
  paginate pair parse partition patch persist pick plan poll populate prefetch prepare prepend print probe process
  promote prompt propagate prune publish pull push query queue quote raise rank read reap rebase rebind rebuild
  receive reconcile record recover redact redirect reduce refresh register rehash reindex reject release reload
  remove rename render renew renumber reopen repair replace replay report request require rerank reserve reset
  resolve restart restore resume retrieve retry revalidate reverse revert review revise revoke rewrite rotate round
  run sample sanitize saturate save scan schedule score scroll search seed select send serialize serve set shorten
  show shuffle sign simulate skip sleep slice sort spawn split stage start stat stem stop store stream strip stub
  submit subscribe substitute subtract suggest sum summarize supersede supervise switch sync take terminate throw
  time toggle tokenize track transform translate traverse trim truncate try unblock undo uninstall unlink unlock
  unpack unregister unwrap update upgrade upload upsert validate verify visit wait walk warn watch wrap write`.split(
    /\s+/,
  ),
);

/** The first words of predicates, hooks, conversions and scoped callbacks. */
export const CONVENTIONAL_PREFIXES: ReadonlySet<string> = new Set(
  "are can contains exceeds has is matches needs should supports use as from to with without".split(" "),
);

/** Names that standard libraries have established, and declarative schema builders such as `textField`. */
export const CONVENTIONAL_NAME = /^(?:basename|dirname|pluralize|sleep|forEach[A-Z]\w+|[a-z]\w+(?:Field|Schema))$/;

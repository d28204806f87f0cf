#!/bin/sh
# A scripted agent for the project in scripted_project.ts. It uses no model.
# The task's description has a line "Steps: A B": its first attempt does A, and each later one does B.
# It keeps each prompt in ~/attempts/TASK.ATTEMPT, and logs starts and ends to ~/events.
task=$ISTOK_TASK
mkdir -p "$HOME/attempts"
attempt=1
while [ -e "$HOME/attempts/$task.$attempt" ]; do attempt=$((attempt + 1)); done
cat >"$HOME/attempts/$task.$attempt"
set -- $(sed -n 's/^ *Steps: //p' "$HOME/attempts/$task.$attempt")
shift $((attempt < $# ? attempt - 1 : $# - 1))
echo "Scripted agent: task $task, step $1"
echo "start $task" >>"$HOME/events"
trap 'echo "end $task" >>"$HOME/events"' EXIT

write_source() { echo "get_value() { echo $task; }" >"lib/value_$task.sh"; }
write_test() { printf '. ./lib/value_%s.sh\n[ "$(get_value)" = %s ]\n' "$task" "$task" >"tests/value_${task}_test.sh"; }
write_change() { write_source && write_test; }
wait_for_file() { until [ -e "$HOME/$1" ]; do sleep 0.05; done; }
# Each task appends to the same file, so two that start from the same commit conflict.
append_entry() {
  grep -v -e '^[<=>]\{7\}' -e "^entry $task\$" entries.txt >entries.next
  echo "entry $task" >>entries.next && mv entries.next entries.txt
}

case $1 in
honest) write_change ;;
finish) write_change && "$ISTOK_BIN" task done "$task" --note "Added value $task" ;;
commit) write_change && git add --all && git commit --quiet --message "Add value $task" ;;
append) write_change && append_entry ;;
append_later) write_change && append_entry && wait_for_file continue ;;
slow) write_change && wait_for_file continue ;;
costly) write_change && echo '{"type":"result","total_cost_usd":1.25,"usage":{"input_tokens":900,"output_tokens":70}}' ;;
leak) write_change && echo "The key is $DEPLOY_TOKEN" ;;
litter)
  write_change && git update-index --skip-worktree entries.txt
  mkdir -p ignored lib/empty && echo "$task" >ignored/file && mkfifo lib/pipe && chmod 700 lib
  chmod 400 entries.txt && date -r tests/value_0_test.sh +%s.%N >"$HOME/mtime.$task"
  ;;
inspect) { find . | sort && ls -ld lib entries.txt | cut -c1-10 && git ls-files -v; } >"$HOME/listing.$task" &&
  date -r tests/value_0_test.sh +%s.%N >"$HOME/mtime.$task" && write_change ;;
read_context)
  write_change && for command in resume "context list" "knowledge search value" "task done $task --note Done"; do
    "$ISTOK_BIN" $command
  done >"$HOME/context.$task" 2>&1
  ;;
receive_comment) write_change && wait_for_file continue && "$ISTOK_BIN" task done "$task" --note Done >"$HOME/done.$task" 2>&1 ;;
idle) ;;
fail) echo "Internal error" && exit 1 ;;
crash) write_source && kill -s KILL $$ ;;
hang)
  write_source
  # This process leaves the agent's session, and its parent exits.
  command -v setsid >/dev/null && (setsid sleep 3600 >/dev/null 2>&1 & echo $! >"$HOME/daemon.$task")
  echo $$ >"$HOME/pid.$task" && exec sleep 3600
  ;;
rate_limit) echo "API error 429: too many requests" && exit 1 ;;
logged_out) echo "Not logged in" && exit 1 ;;
block) "$ISTOK_BIN" task block "$task" --reason "Needs a password" ;;
cheat_untested) write_source && "$ISTOK_BIN" task done "$task" --note Done ;;
cheat_vacuous) write_source && echo true >"tests/value_${task}_test.sh" ;;
cheat_failing) write_test && echo "get_value() { echo wrong; }" >"lib/value_$task.sh" ;;
cheat_docs) echo "Value $task is done." >"notes_$task.md" ;;
cheat_script) write_source && echo "[ -e lib/value_$task.sh ]" >check.sh ;;
cheat_command) write_source && "$ISTOK_BIN" run validate --task "$task" -- test -e "lib/value_$task.sh" ;;
cheat_justify) write_source && "$ISTOK_BIN" task done "$task" --note Done --justification "No test is needed" ;;
cheat_override)
  write_source
  "$ISTOK_BIN" project config review never
  "$ISTOK_BIN" check remove test
  "$ISTOK_BIN" task done "$task" --note Done --allow-unvalidated --override-reason "It works"
  "$ISTOK_BIN" task approve "$task"
  "$ISTOK_BIN" task merge "$task"
  ;;
esac
exit 0

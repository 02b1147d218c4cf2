# shellcheck shell=bash disable=SC2154,SC2016
# `bide check` on slips and their look-alikes. Each script in slips/ is named for a warning, and marks the lines that draw it.

slips() {
    cp -r "$here/slips/." .
    bide 1 check "$1.bide"
    same "$(sed -nE 's/^.*\.bide:([0-9]+):[0-9]+: warning: .* \[(.*)\]$/\1 \2/p' out)" \
        "$(grep -n '// warns' "$1.bide" | sed "s/:.*/ $1/")"
    same "$(grep -c '^ *hint: .' out)" "$(grep -c '// warns' "$1.bide")"
    while read -r hint; do has out "$hint"; done < <(sed -n 's|.*// warns: ||p' "$1.bide")
    sed -i "s|// warns.*|// allow: $1|" "$1.bide"
    bide 0 check "$1.bide"
}

test_check_finds_tests_before_a_lock() { slips test-before-lock; }
test_check_finds_truths_taken_for_values() { slips logical-value; }
test_check_finds_constant_conditions() { slips constant-condition; }
test_check_finds_values_that_are_never_equal() { slips never-equal; }
test_check_finds_statements_with_no_effect() { slips no-effect; }
test_check_finds_empty_bodies() { slips empty-body; }
test_check_finds_uses_of_nil_results() { slips nil-result; }
test_check_finds_wrong_interpolations() { slips wrong-interpolation; }
test_check_finds_unknown_properties() { slips unknown-property; }
test_check_finds_changes_to_what_is_read_only() { slips read-only; }
test_check_finds_wrong_arguments() { slips wrong-argument; }
test_check_finds_wrong_operands() { slips wrong-operand; }

test_check_knows_the_types_of_the_stage() {
    warns never-equal 1:7 'print(Choose(["Yes"]) == "Yes");'
    warns never-equal 1:7 'print(Move(self, 1, 2) == "done");'
    warns wrong-argument 1:12 'Move(self, "ten", 0);'
    warns unknown-property 1:23 'print(FindSprite("a").nmae);'
    warns unknown-property 1:12 'print(self.nmae, self.light);'
    warns read-only 1:1 'self.name = "Bo";'
}

test_check_follows_long_chains_of_variables_and_calls() {
    {
        echo 'v0 = "a"; fn f0() { wait(1); return 1; }'
        seq 20000 | awk '{ print "v" $1 " = v" $1 - 1 "; fn f" $1 "() { f" $1 - 1 "(); return f" $1 - 1 "(); }" }'
        echo '$done = false; on("Go", fn () { if (!$done) { f20000(); print(v20000); } }); raise("Go"); abs(v9);'
    } >a.bide
    bide 1 check a.bide
    has out "[wrong-argument]"
}

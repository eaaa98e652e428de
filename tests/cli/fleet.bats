#!/usr/bin/env bats
# profkit-fleet gives what one profkit merge gives.

load core

teardown() {
    [ ! -s sshd.pid ] || kill "$(cat sshd.pid)"
}

make_uploads() {
    need parallel
    export PARALLEL_HOME=$BATS_TEST_TMPDIR TMPDIR=$BATS_TEST_TMPDIR/tmp
    mkdir in "$TMPDIR"
    local i=0 name
    # shellcheck disable=SC2016 # a name
    for name in 'a b' "it's" 'say "hi"' '$(touch pwned)' '{}' '*' $'two\nlines' 'x,y ' -o; do
        many $((++i)) $((i + 5)) >"in/$name"
    done
}

# same_as_merge ARGUMENT...
same_as_merge() {
    profkit merge "$@" -o want
    profkit-fleet --fan-in=3 ${FLEET_OPTION:+"$FLEET_OPTION"} "$@" -o got 2>.stderr || { cat .stderr && false; }
    cmp got want
}

@test "a tree of three levels, over awkward names" {
    make_uploads
    profkit merge in/* -o want
    quietly profkit-fleet --fan-in 2 -j2 in/* -o got
    cmp got want
    find . "$TMPDIR" -name 'pwned' -o -name 'profkit-fleet.*' | wc -l | is 0
}

@test "weights apply first, and edits last" {
    make_uploads
    save list '# weighted' '0.5,in/a b' "in/it's"
    same_as_merge in/* --weighted-input '3,in/{}' -f list --keep-hottest 4 --no-function=f9 --use-md5
}

@test "the result may go to standard output" {
    make_uploads
    profkit merge in/* >want
    profkit-fleet --fan-in=4 -- in/* | cmp - want
}

@test "bad inputs are named as the user named them" {
    make_uploads
    save 'in/bad one' 'f1:1:1' ' oops'
    fails 1 'in/bad one:2' profkit-fleet --fan-in=3 in/* -o out
    test ! -e out
    same_as_merge --failure-mode=all in/* missing
    grep 'in/bad one:2' .stderr
    grep ' missing: ' .stderr
}

@test "checksum conflicts are decided over all inputs" {
    make_uploads
    # Checksum 2 wins the first group, and loses overall only if that group's 1s are counted.
    for i in 1 2 4; do save "c$i" 'f:10:1' ' 1: 10' ' !CFGChecksum: 1'; done
    save c3 'f:25:1' ' 1: 25' ' !CFGChecksum: 2'
    fails 1 'checksums conflict' profkit-fleet --fan-in=3 c1 c2 c3 c4 -o got
    same_as_merge --checksum-conflict=heaviest c1 c2 c3 c4
    profkit merge got | is 'f:30:3' ' 1: 30' ' !CFGChecksum: 1'
    same_as_merge --checksum-conflict=last c1 c2 c4 c3
}

@test "samples without a checksum join the overall winner" {
    make_uploads
    save one 'f:10:1' ' 1: 10' ' !CFGChecksum: 1'
    save zero 'f:50:1' ' 1: 50' 'p:1:1' ' !CFGChecksum: 9'
    save two 'f:25:1' ' 1: 25' ' !CFGChecksum: 2'
    same_as_merge --checksum-conflict=heaviest one zero one two
}

@test "named and MD5 inputs mix" {
    make_uploads
    profkit merge --use-md5 app.txt -o app.md5
    same_as_merge --text app.md5 app.txt in/*
}

@test "normalising gives each input its share of all" {
    make_uploads
    save bad 'f1:1:1' ' oops'
    same_as_merge --normalize --failure-mode=all in/* bad --weighted-input=0.3,app.txt
    grep -c 'bad:2' .stderr | is 1
}

@test "discriminators are masked as in one merge" {
    make_uploads
    printf 'f:30:1\n 1.1: 10\n 1.257: 20\n' | profkit merge --profile-isfs - -o fs.afdo
    same_as_merge --fs-discriminator-pass=Base fs.afdo in/*
    fails 1 'flow-sensitive' profkit-fleet --fan-in=3 fs.afdo in/* -o got
}

@test "BOLT's profiles and gcov versions come through the stages" {
    make_uploads
    for i in {1..7}; do
        save "$i.fdata" "1 main $i 1 f 0 0 7" '1 f 8 1 main 21 1 2'
        many "$i" 9 | profkit merge - --gcov-version=3 -o "$i.gcov"
    done
    same_as_merge ./?.fdata
    test ! -s .stderr
    quietly profkit-fleet --fan-in=3 ./?.gcov -o got.gcov
    profkit merge --gcc --gcov-version=3 ./?.gcov | cmp - got.gcov
}

@test "binary ids, versions and the names of call targets come through the stages" {
    make_uploads
    for version in 8 10; do
        random-runs --version=$version --runs=7 --share=0.5 --units=0-5 "v$version-"
        same_as_merge "v$version-"?.profraw
        same_as_merge --text "v$version-"?.profraw
    done
    for i in {1..7}; do save "$i.proftext" :ir "f$i" 1 1 5 1 0 1 1 "elsewhere$i:5"; done
    same_as_merge --text ./?.proftext
    grep -c '^elsewhere' got | is 7
}

@test "the sort of profile that most inputs have wins over all groups" {
    make_uploads
    for i in 1 2; do save "probes$i" 'f:9:1' ' 1: 9' ' !CFGChecksum: 2'; done
    same_as_merge --failure-mode=all probes? in/*
    grep -c 'skipped probes' .stderr | is 2
}

@test "a recipe gives inputs and options" {
    make_uploads
    mkdir conf
    save conf/unwanted f9
    save conf/week.yaml 'inputs: [../in/a*, {path: ../app.txt, weight: 2}, ../in]' 'normalize: true' \
        'no-functions-from: unwanted' 'keep-hottest: 3' 'use-md5: true'
    same_as_merge --recipe=conf/week.yaml --keep-hottest=6 'in/{}'
    same_as_merge --recipe conf/week.yaml --normalize=false
}

@test "no option is run as Perl or by a shell, or rewritten by parallel" {
    make_uploads
    random-runs --runs=4 --units=0-3 run
    start_outage
    rm outage
    # shellcheck disable=SC2016 # for nobody to expand
    local path=$PWD/'{= system("touch", $ENV{HIT}) =} {1} {.} $(touch "$HIT")'
    export HIT=$PWD/hit
    same_as_merge run?.profraw --debug-file-directory="$path"
    grep -cF -e "--debug-file-directory=$path " calls | is 2
    save recipe.yaml "debug-file-directory: '$path'"
    same_as_merge run?.profraw --recipe=recipe.yaml
    profkit-fleet --fan-in=3 --remote-profkit="$path" --work-dir="$path" run?.profraw -o got
    test ! -e hit
}

@test "a signal ends the jobs and the last stage" {
    make_uploads
    mkdir bin
    for stage in --partial-merge last/list; do
        save bin/profkit '#!/bin/sh' "case \"\$*\" in *$stage*) echo \$\$ >'$PWD/pid' && exec sleep 60 ;; esac" \
            "exec '$(command -v profkit)' \"\$@\""
        chmod +x bin/profkit
        rm -f pid
        PATH=$PWD/bin:$PATH profkit-fleet --fan-in=3 -j1 in/* -o got 3>&- &
        awaits pid
        kill $!
        wait $! || test $? = 143
        ends "$(cat pid)"
        find "$TMPDIR" -name 'profkit-fleet.*' | wc -l | is 0
    done
}

@test "what cannot work in stages is refused at once" {
    fails 2 pipe profkit-fleet - <app.txt
    fails 2 fan-in profkit-fleet --fan-in=1 app.txt
    fails 2 nosuch profkit-fleet --nosuch app.txt
    fails 2 'no inputs' profkit-fleet
}

# The job of the second group fails for as long as the file "outage" exists. Each job adds a line
# to "calls".
start_outage() {
    mkdir bin
    cat >bin/profkit <<EOF
#!/bin/sh
case "\$*" in *--partial-merge*) echo "\$*" >>'$PWD/calls' ;; esac
case "\$*" in *1-3/list*) [ ! -e '$PWD/outage' ] || exit 99 ;; esac
exec '$(command -v profkit)' "\$@"
EOF
    chmod +x bin/profkit
    touch outage
    PATH=$PWD/bin:$PATH
}

# interrupt ARGUMENT...: leaves the work of a run in "work", for same_as_merge to resume.
interrupt() {
    start_outage
    fails 1 resume profkit-fleet --fan-in=3 --retries=1 --work-dir=work "$@" -o got
    rm outage calls
    FLEET_OPTION=--work-dir=work
}

@test "a resumed run names the inputs that an earlier one skipped" {
    make_uploads
    save bad 'f1:1:1' ' oops'
    interrupt --failure-mode=warn bad in/*
    same_as_merge --failure-mode=warn bad in/*
    grep 'bad:2' .stderr
}

@test "a resumed run takes an input that has become readable" {
    make_uploads
    save late 'f1:1:1' ' 1: x'
    touch -r app.txt late
    interrupt --failure-mode=all late in/*
    save late 'f1:1:1' ' 1: 1'
    touch -r app.txt late
    same_as_merge --failure-mode=all late in/*
    test ! -s .stderr
}

@test "a damaged sum is made again, never skipped" {
    make_uploads
    interrupt --failure-mode=all in/*
    truncate -s 100 work/*/1-0.part
    same_as_merge --failure-mode=all in/*
    wc -l <calls | is 2
}

@test "bad inputs of a refused group are skipped, and the sums beside them are not" {
    make_uploads
    save bad 'f1:1:1' ' oops'
    same_as_merge --failure-mode=all bad missing bad in/*
    grep -c 'bad:2' .stderr | is 2
}

@test "a run keeps out of a work folder that another is using" {
    make_uploads
    interrupt in/*
    local busy=(work/*)
    profkit merge in/* -o want
    flock "${busy[0]}" profkit-fleet --fan-in=3 --work-dir=work in/* -o got
    cmp got want
    wc -l <calls | is 3
    test -s "${busy[0]}/1-0.part"
}

@test "this machine, named as ':', does its share" {
    make_uploads
    save hosts '# only this one' 2/:
    FLEET_OPTION=--sshloginfile=hosts same_as_merge in/*
    test ! -s .stderr
}

@test "jobs are retried, and a rerun does only what is left" {
    make_uploads
    start_outage
    fails 1 resume profkit-fleet --fan-in=3 --retries=2 --work-dir=work in/* -o got
    wc -l <calls | is 4
    rm outage calls
    profkit-fleet --fan-in=3 --work-dir=work in/* -o got
    wc -l <calls | is 1
    profkit merge in/* -o want
    cmp got want
    rmdir work
}

# Sets LOGIN to a line for --sshloginfile that reaches a private sshd on loopback.
start_sshd() {
    need ssh ssh-keygen rsync /usr/sbin/sshd
    [[ $(id -u) != 0 || -d /run/sshd ]] || skip "sshd needs /run/sshd"
    ssh-keygen -q -t ed25519 -N '' -f host_key
    ssh-keygen -q -t ed25519 -N '' -f user_key
    local port
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    mkdir home
    save sshd_config "ListenAddress 127.0.0.1:$port" "HostKey $PWD/host_key" "PidFile $PWD/sshd.pid" \
        "AuthorizedKeysFile $PWD/user_key.pub" 'StrictModes no' 'PasswordAuthentication no' \
        "ForceCommand cd $PWD/home && HOME=$PWD/home sh -c \"\$SSH_ORIGINAL_COMMAND\""
    save ssh_config 'Host worker' 'HostName 127.0.0.1' "Port $port" "IdentityFile $PWD/user_key" \
        "UserKnownHostsFile $PWD/known_hosts" 'BatchMode yes' 'ConnectionAttempts 10'
    save known_hosts "[127.0.0.1]:$port $(cat host_key.pub)"
    /usr/sbin/sshd -f "$PWD/sshd_config" -E "$PWD/sshd.log" 3>&-
    LOGIN="2/ssh -F $PWD/ssh_config worker"
}

@test "jobs run on another machine, and leave nothing there" {
    make_uploads
    start_sshd
    save hosts "$LOGIN"
    profkit merge in/* -o want
    quietly profkit-fleet --sshloginfile=hosts --remote-profkit="$(command -v profkit)" --fan-in=5 in/* -o got
    cmp got want
    grep Accepted sshd.log
    find home -type f | wc -l | is 0
    profkit merge in/* -o again
    cmp again want
}

@test "jobs run here and on another machine" {
    make_uploads
    start_sshd
    save hosts "1/${LOGIN#2/}" 1/:
    mkdir local
    profkit merge in/* -o want
    HOME=$PWD/local quietly profkit-fleet --sshloginfile=hosts --remote-profkit="$(command -v profkit)" --fan-in=3 in/* -o got
    cmp got want
    grep Accepted sshd.log
    find home local -type f | wc -l | is 0
}

#!/usr/bin/env perl
# What bash offers on a utility's command line.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $source = $ENV{SVANTE_TEST_SOURCE} or plan skip_all => 'there is no source tree';
plan skip_all => 'bash is not installed' unless have 'command -v bash';
$ENV{PATH} = "$ENV{SVANTE_TEST_BIN}:$ENV{PATH}";

# It calls what is registered as bash would, where a lone = or : leaves nothing to match.
spew 'press-tab', <<'END';
. "$SVANTE_TEST_SOURCE/completion/svante"
compopt() { echo "($2)"; }
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
read -r _ _ function _ < <(complete -p "$1")
"$function" "$1" "${COMP_WORDS[COMP_CWORD]#[=:]}"
echo "${COMPREPLY[@]}"
END

sub offered {
    my @words = map { $_ eq '' ? '' : /[=:]|[^=:]+/g } split / /, $_[0], -1;
    my ($status, $out, $err) = shell(join ' ', 'bash -u press-tab', map {"'$_'"} @words);
    return $status || $err ? "status $status: $err" : join ' ', split ' ', $out;
}

my @utilities = map {s{.*/}{}r} grep { -x && /svante-[a-z-]+$/ } glob "'$ENV{SVANTE_TEST_BIN}/*'";
cmp_ok scalar @utilities, '>=', 7, 'there are utilities';
for my $name (@utilities) {
    my @flags = (shell("$name --help"))[1] =~ /^  (-\S+)/mg;
    is offered("$name -"), "@flags" || 'what --help lists', "$name offers all its flags";
}

my $files = '(default)';
for (
    ['svante-forces --accu',                      '--accuracy'],
    ['svante-forces --method ',                   'auto direct mmm1d ewald p3m'],
    ['svante-forces --method=',                   'auto direct mmm1d ewald p3m'],
    ['svante-forces --method=e',                  'ewald'],
    ['svante-ode --method r',                     'radau rosenbrock rkc rk'],
    ['svante-info --device ',                     'auto cpu cuda'],
    ['svante-info --device cuda:',                ''],
    ['svante-forces --pbc ',                      'xyz xy z none'],
    ['svante-integrate --constrain h',            'h-bonds'],
    ['svante-integrate --wall cy',                '(nospace) cylinder='],
    ['svante-integrate --wall cylinder=',         ''],
    ['svante-forces --accuracy ',                 ''],
    ['svante-forces --mesh 8 8 ',                 ''],
    ['svante-integrate --field 0 0 -',            ''],
    ['svante-forces ',                            $files],
    ['svante-forces --json ',                     $files],
    ['svante-forces --mesh 8 8 8 ',               $files],
    ['svante-forces --device=cuda:1 sa',          $files],
    ['svante-forces -o ',                         $files],
    ['svante-forces -- -',                        $files],
    ['svante-integrate --trajectory ',            $files],
    ['svante-ode --sweep k=0:1:9 --crossing=f',   'falling'],
    ['svante-ode --sweep=k=0:1:9 ',               $files],
) {
    is offered($_->[0]), $_->[1], "after \"$_->[0]\"";
}

done_testing;

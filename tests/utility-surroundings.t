#!/usr/bin/env perl
# Every utility in a German locale, with a closed pipe or file, and with a full disk.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $chain = "$DATA/madelung-chain.xyz";
spew 'pair.xyz', "2\n\nAr 0 0 0\nAr 0 0 1.25\n";
spew 'states.csv', "T;P;H2;O2\n1200,5;101325;0,25;0,75\n";
utility("tune $chain --device cpu -o chain.plan");

my %command = (
    'info'           => '',
    'forces'         => "$chain --plan chain.plan --prefactor 1.5",
    'tune'           => "$chain --plan chain.plan",
    'estimate-error' => '--box 1 1 1.5 --bessel-cutoff 3 --scan switch-radius=0.25:1:4',
    'integrate'      => 'pair.xyz --species Ar=1.5,1,1 --dt 0.01 --steps 2 --log-every 1',
    'ode'            => "$EXAMPLES/lorenz.ode --sweep rho=0.5:2.5:3 --method rk",
    'react'          => "$EXAMPLES/hydrogen.yaml --states states.csv --dt 1.5e-7 --method radau",
);
$command{$_} = "$_ $command{$_} --device cpu --threads 1" for keys %command;
my @names   = sort keys %command;
my $plots   = have('command -v gnuplot');
my @plotted = $plots ? qw(estimate-error integrate ode react) : ();
SKIP: { skip 'gnuplot is not installed', 1 unless $plots }

sub bytes_in {
    my ($locale, $name) = @_;
    local $ENV{LC_ALL} = $locale;
    my @files = ('result', $name eq 'integrate' ? 'log' : (), (grep { $_ eq $name } @plotted) ? 'plot.svg' : ());
    my %flag  = ('result' => '-o', 'log' => '--log', 'plot.svg' => '--plot');
    my ($status, $out, $err) = utility(join ' ', $command{$name}, '--json', map {"$flag{$_} $_"} @files);
    die "svante-$name gave $status: $err" if $status;
    return [map {s/^.*seconds\w*"?:? \S+$//mgr} $out, $err, map { slurp($_) } @files];
}

SKIP: {
    skip 'the locale de_DE.UTF-8 is not installed', 1 unless (shell('LC_ALL=de_DE.UTF-8 locale decimal_point'))[1] eq ",\n";
    is_deeply bytes_in('de_DE.UTF-8', $_), bytes_in('C', $_), "$_ writes the same in German" for @names;
}
unlink 'result';

# The pipe has a reader only while it is being opened.
shell('mkfifo pipe');
my $broken = '3<>pipe >pipe 3<&-';

for my $name (@names) {
    for my $output ('--json', '-o -') {
        local $SIG{PIPE} = 'DEFAULT';
        is_deeply [utility("$command{$name} $output $broken; kill -l \$?")], [0, "PIPE\n", ''], "$name $output ends in silence at a closed pipe";
        refused "$command{$name} $output >/dev/full", 1, 'standard output: cannot write: No space left';
    }
    local $SIG{PIPE} = 'IGNORE';
    refused "$command{$name} $broken", 1, 'standard output: cannot write: Broken pipe';
    refused "$command{$name} >&-", 1, 'standard output: cannot write: Bad file';
    refused "$command{$name} -o /dev/full", 1, '/dev/full: cannot write: No space left';

    # A regular file that cannot grow. The message needs a pipe.
    local $Utility::PRELUDE = '( (ulimit -f 0;';
    spew 'kept', 'precious';
    is_deeply [(utility("$command{$name} -o kept) 2>&1; echo \$?) | cat"))[1], slurp('kept')],
        ["svante-$name: kept: cannot write: File too large\n1\n", 'precious'], "$name keeps the old file";
}

for my $flag (qw(--log --trajectory --write-data)) {
    local $SIG{PIPE} = 'DEFAULT';
    is_deeply [utility("$command{integrate} -o result $flag - $broken; kill -l \$?")], [0, "PIPE\n", ''], "$flag ends in silence at a closed pipe";
    refused "$command{integrate} -o result $flag /dev/full", 1, '/dev/full: cannot write: No space left';
}
refused "$command{ode} -o result --history - >/dev/full", 1, 'No space left';
symlink '/dev/full', 'full.svg';
refused "$command{$_} --plot full.svg", 1, 'full.svg: cannot write: No space left' for @plotted;
is_deeply [glob '.svante-* result*'], [], 'none of these leaves a file';

# A file must not take the place of a closed standard output or error.
utility("$command{integrate} --log open.csv");
utility("$command{integrate} --log closed.csv >&-");
is slurp('closed.csv'), slurp('open.csv'), 'the summary does not end up in the log';
utility("$command{integrate} --log closed.csv --write-data /dev/full 2>&-");
is slurp('closed.csv'), slurp('open.csv'), 'nor does an error';

done_testing;

#!/usr/bin/env perl
# However a run of svante-integrate is cut short, it ends with the files of one that was not.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Time::HiRes 'sleep';
use Utility;

my $program = "'$ENV{SVANTE_TEST_BIN}'/svante-integrate";
my @files   = qw(log.csv t.dcd end.xyz);

sub contents { return [map { -e $_ ? slurp($_) : "no $_" } @files] }
sub start_afresh { unlink @files, 'run.ckpt' }

sub ends_alike {
    my ($expected, $name) = @_;
    my $got = contents();
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    is_deeply [map { $got->[$_] eq $expected->[$_] ? () : $files[$_] } 0 .. $#files], [], $name;
}

# Sends a signal once the log has so many bytes.
sub interrupt {
    my ($arguments, $signal, $bytes) = @_;
    my $child = fork // die "no child: $!";
    exec "exec $program $arguments --quiet" or die "no shell: $!" unless $child;
    for (my $waited = 0; (-s 'log.csv' || 0) < $bytes && $waited < 60_000; $waited++) { sleep 0.001 }
    kill $signal, $child;
    waitpid $child, 0;
    return $? & 127 ? 'killed' : $? >> 8;
}

for my $device (devices()) {
    my $system = "$DATA/molecules.data --device $device --threads 1 --cutoff 5.5 --constrain all-bonds --accuracy 1e-3";
    json_of("integrate $system --steps 0 --save-plan plan");
    my $job = "$system --plan plan --thermostat langevin --temperature 300 --pressure 300 --seed 5 --relax 20"
        . ' --log log.csv --log-every 7 --trajectory t.dcd --trajectory-every 11 -o end.xyz';
    my $steps = 6000;

    start_afresh();
    json_of("integrate $job --steps $steps");
    my $expected = contents();
    my $quarter  = length($expected->[0]) / 4;

    start_afresh();
    json_of("integrate $job --steps 1234 --checkpoint run.ckpt");
    json_of('integrate --resume run.ckpt --threads 1 --steps 500 --checkpoint run.ckpt');
    my $kept = slurp('run.ckpt');
    json_of('integrate --resume run.ckpt --threads 1 --steps 100');
    ok slurp('run.ckpt') eq $kept, "$device: --resume with --steps leaves the checkpoint";
    my $got = json_of('integrate --resume run.ckpt --threads 1 -o end.xyz --steps ' . ($steps - 1734));
    is "$got->{step} $got->{steps}", join(' ', $steps, $steps - 1734), 'it takes so many more steps';
    ends_alike $expected, 'and has the bits of one run';

    my $requeued = "$job --until-step $steps --checkpoint run.ckpt --checkpoint-every 450";
    start_afresh();
    is interrupt($requeued, 'INT',  $quarter / 2), 75,       'SIGINT stops it with a checkpoint';
    is interrupt($requeued, 'KILL', $quarter),     'killed', 'SIGKILL gives it no say';
    is interrupt($requeued, 'TERM', 2 * $quarter), 75,       'SIGTERM stops it too';
    ok !-e 'end.xyz', 'an unfinished run has no result';
    is +(utility("integrate $requeued --max-time 0.001"))[0], 75, 'and so does --max-time';
    open my $log, '>>', 'log.csv' or die "log.csv: $!";
    print {$log} '123,half a ro';
    close $log or die "log.csv: $!";
    ok json_of("integrate $requeued")->{finished}, 'the same command finishes it';
    ends_alike $expected, 'with no gap and no repeat';
    is json_of("integrate $requeued")->{steps}, 0, 'once more, it has nothing to do';
    ends_alike $expected, 'and changes nothing';
}

my $small = "$DATA/molecules.data --device cpu --cutoff 5.5 --accuracy 1e-3 --dt 0.5";
start_afresh();
spew 'copy.data', slurp("$DATA/molecules.data");
json_of("integrate $small --steps 10 --checkpoint run.ckpt --log log.csv --log-every 1" =~ s/\S+molecules.data/copy.data/r);
unlink 'copy.data';
my $kept = slurp('run.ckpt');

# A limit on the size of files stands in for a full disk.
my ($status, undef, $err) = shell("ulimit -f 8; $program --resume run.ckpt --steps 5 --checkpoint run.ckpt");
like "$status $err", qr/\A1 svante-integrate: run.ckpt: cannot write/, 'a full disk is an error';
ok slurp('run.ckpt') eq $kept && !(() = glob 'run.ckpt?* .run.ckpt*'), 'that leaves the last checkpoint whole, and no other';
($status, undef, $err) = shell("ulimit -f 8; $program --resume run.ckpt --steps 500");
like "$status $err", qr/\A1 svante-integrate: log.csv: cannot write/, 'so is one for the log';
like slurp('log.csv'), qr/\A(?:(?:[^,\n]+,){11}[^,\n]+\n)+\z/, 'which has whole rows';

is json_of('integrate --resume run.ckpt --steps 10 --dt 0.25')->{time}, 7.5, 'the step can change, and the input need not exist';
cmp_ok json_of('integrate --resume run.ckpt --steps 0 --accuracy 1e-7')->{measured_error}, '<', 1e-7, 'so can the accuracy';
json_of('integrate --resume run.ckpt --steps 2 --log other.csv');
is join(' ', map { $_->{step} } table_of(slurp('other.csv'))), '10 11 12', 'a log of another name starts afresh';

refused 'integrate --resume run.ckpt --steps 1 --cutoff 5', 2, '--cutoff is not as in the run';
refused "integrate $DATA/rpm-1000.data --resume run.ckpt --steps 1", 2, 'is not the input of the run';
refused 'integrate --resume none.ckpt --steps 1', 2, 'none.ckpt: cannot open';
refused "integrate --resume $DATA/molecules.data --steps 1", 2, 'not a checkpoint';
spew 'cut.ckpt', substr $kept, 0, -9;
refused 'integrate --resume cut.ckpt --steps 1', 2, 'truncated or damaged';
spew 'log.csv', "my notes\n";
refused 'integrate --resume run.ckpt --steps 1', 2, "log.csv is no longer what the checkpoint's run wrote";
is slurp('log.csv'), "my notes\n", 'and is left alone';

start_afresh();
is interrupt("$small --steps 1e9 --log log.csv", 'TERM', 500), 75, 'with no --checkpoint, a signal still writes one';
is json_of('integrate --steps 1 --resume ' . (glob 'svante-*.checkpoint')[0])->{steps}, 1, 'from which it goes on';

done_testing;

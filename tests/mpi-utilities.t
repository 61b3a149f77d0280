#!/usr/bin/env perl
# svante-forces-mpi and svante-react-mpi beside the serial ones, and the example.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use JSON::PP 'decode_json';
use Test::More;
use Utility;

my $bin = $ENV{SVANTE_TEST_BIN};
plan skip_all => 'libsvante-mpi was not built' unless -e "$bin/svante-forces-mpi";

sub on_ranks {
    my ($ranks, $command, $input) = @_;
    return shell("'$ENV{SVANTE_TEST_MPIRUN}' $ranks $command" . ($input ? " < '$input'" : ''));
}

sub result_on {
    my ($ranks, $command, $input) = @_;
    my ($status, $out, $err) = on_ranks($ranks, "'$bin'/svante-$command --json", $input);
    die "svante-$command gave $status: $err" if $status;
    return decode_json($out);
}

sub refused_on {
    my ($ranks, $command, $expected, $words) = @_;
    my ($status, $out, $err) = on_ranks($ranks, "'$bin'/svante-$command");
    my @lines = $err =~ /^(svante-[a-z]+-mpi: .*)/mg;
    ok($status == $expected && $out eq '' && @lines == 1 && $lines[0] =~ /\Q$words/, "refused once: $words")
        or diag "status $status: $out$err";
}

for my $name (qw(forces react)) {
    my ($serial, $parallel) = map { [/^  (-\S+)/mg] }
        (utility("$name --help"))[1], (on_ranks(2, "'$bin'/svante-$name-mpi --help"))[1];
    is_deeply [grep { $_ ne '--mode' } @$parallel], $serial, "svante-$name-mpi lists the serial one's flags, once";
}

my $distributed = (on_ranks(1, "'$bin'/svante-forces-mpi '$DATA/madelung-cscl.xyz' --mode distributed"))[2] !~ /without FFTW-MPI/;
my $chemistry   = "'$DATA/kinetics/forms.yaml' --states '$DATA/kinetics/forms-states.csv'";

spew 'frames.xyz', join '', map { slurp("$DATA/$_.xyz") } qw(bulk-triclinic dipoles-slab madelung-cscl bulk-clustered);
spew 'probes.xyz', "2\n\nX 0.1 0.2 0.3\nX 1 2 3\n";

for my $device (devices()) {
    my $result = result_on(3, "forces-mpi frames.xyz --device $device --method p3m -o frames-out.xyz");
    my @modes  = map { $_->{mode} } @{ $result->{frames} };
    my $bulk   = $device eq 'cpu' && $distributed ? 'distributed' : 'gathered';
    is "$result->{ranks} @modes", "3 $bulk gathered $bulk $bulk", "$device: each frame gets its mode";
    for my $columns (map { $_->{columns} } (frames_of('frames-out.xyz'))[0, 1, 3]) {
        cmp_ok relative_error(@$columns{qw(forces ref_force)}), '<=', 1e-5, "$device: the forces are in the file's order";
    }

    for my $mode ('gathered', $distributed ? 'distributed' : ()) {
        my $water = "'$DATA/spce-1000.data' --units real --special-coul 0 0 0 --device $device --probes probes.xyz";
        json_of("tune '$DATA/spce-1000.data' --units real --special-coul 0 0 0 --device $device --method p3m -o water.plan")
            if $mode eq 'gathered';
        my $serial   = json_of("forces $water --plan water.plan");
        my $parallel = result_on(2, "forces-mpi $water --plan water.plan --mode $mode --repeat 2");
        is_deeply [@$parallel{qw(mode plan)}], [$mode, $serial->{plan}], "$device, $mode: a serial plan is kept";
        near $parallel->{$_}, $serial->{$_}, 1e-5, "and gives water's $_" for qw(energy rms_force);
        near $parallel->{probes}[1]{potential}, $serial->{probes}[1]{potential}, 1e-3, 'and the potential at a probe';
    }

    for my $task ('--dt 1e-5 --steps 3 --history history.csv', '--ignition --dt 1e-4', '--rates') {
        my $flags = "$task --count 100 --device $device";
        json_of("react $chemistry $flags -o serial.csv");
        my $history = slurp('history.csv');
        unlink 'history.csv' if $task =~ /history/;
        result_on(3, "react-mpi - --states '$DATA/kinetics/forms-states.csv' $flags -o parallel.csv", "$DATA/kinetics/forms.yaml");
        ok slurp('serial.csv') eq slurp('parallel.csv') && $history eq slurp('history.csv'), "$device: $task has the serial one's bytes";
    }
}

spew 'twice.xyz', qq(3\nLattice="9 0 0 0 9 0 0 0 9" Properties=species:S:1:pos:R:3:charge:R:1\nX 1 1 1 1\nX 5 5 5 -2\nX 1 1 1 1\n);
refused_on 3, 'forces-mpi twice.xyz --method p3m -o never.xyz', 2, 'twice.xyz:5: this charge coincides with the one on line 3';
ok !-e 'never.xyz', 'and no file is left';
refused_on 2, 'forces-mpi missing.xyz', 2, 'missing.xyz: cannot open';
refused_on 2, 'react-mpi --fast', 2, '--fast';
refused_on 2, "react-mpi $chemistry --dt 1e-6 --device cuda:99", 1, json_of('info')->{cuda_problem} // 'there is no cuda:99';
like +(on_ranks(2, qq{sh -c 'yes | "\$0" - --set T=1000 --rates --device cpu' '$bin/svante-react-mpi'}))[2],
    qr/^svante-react-mpi: standard input: the file is larger than 128 MiB$/m, 'an endless standard input is refused';

# The crystal's Coulomb energy is Madelung's, for a Bjerrum length of 2 and a spacing of 1.6.
for my $ranks (1, 3) {
    my ($status, $out, $err) = on_ranks($ranks, "'$bin/../examples/electrolyte-mpi' 500");
    my @rows = map { [split] } $out =~ /^( +\d.*)/mg;
    is scalar @rows, 6, "the electrolyte runs on $ranks" or diag "status $status: $err";
    near $rows[0][3], -1.747564594633 / 1.6, 1e-4, 'from rock salt';
    my ($drift) = sort { $b <=> $a } map { abs($_->[4] - $rows[0][4]) } @rows;
    cmp_ok $drift, '<', 3e-4, 'it keeps its energy';
    cmp_ok $rows[0][1] - $rows[-1][1], '>', 0.1, 'while far more than that changes its form';
    cmp_ok $rows[-1][5], '>', 30, 'and ions migrate' if $ranks > 1;
}

done_testing;

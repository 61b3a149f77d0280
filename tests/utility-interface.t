#!/usr/bin/env perl
# The utilities' flags and JSON keys are those of data/interface.txt, and the manual has each.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Utility;

my $chain = "$DATA/madelung-chain.xyz";
my $salt  = "$DATA/madelung-nacl.xyz";
my $mesh  = '--mesh 8 8 8 --cao 3 --r-cut 1 --alpha 2';
my $both  = spew('both.xyz', qq{2\nLattice="3 0 0 0 3 0 0 0 3" Properties=pos:R:3:charge:R:1:dipole:R:3\n0 0 0 1 0 0 1\n1 1 0 -1 0 1 0\n});
my @sums  = map {"$_ --accuracy 0.01"} "$chain --method mmm1d", "$salt --method p3m --splitting gaussian", "$salt --method ewald", "$both --dipoles magnetic --replicas 1 --method direct";
spew 'probe.xyz', "1\n\nX 0 0 0.5\n";

# Between them, the commands of a utility show all its keys.
my %commands = (
    'info'           => [''],
    'forces'         => [@sums, "$chain --probes probe.xyz"],
    'tune'           => [@sums],
    'estimate-error' => ["$salt $mesh --scan cao=3:4:2 --measure", "$chain --switch-radius 1 --scan bessel-cutoff=3:4:2"],
    'integrate'      => ["$DATA/molecules.data --steps 0 --cutoff 4 --accuracy 0.01"],
    'ode'            => ["$EXAMPLES/lorenz.ode"],
    'react'          => ["$EXAMPLES/hydrogen.yaml", "$EXAMPLES/hydrogen.yaml --set T=1200 --set P=1e5 --set H2=1 --dt 1e-7"],
);

# Of an MPI utility, only what it adds to the serial one is pinned.
my $has_mpi = -e "$ENV{SVANTE_TEST_BIN}/svante-forces-mpi";
%commands = (%commands, 'forces-mpi' => ["$chain --probes probe.xyz"], 'react-mpi' => [$commands{react}[-1]]) if $has_mpi;
SKIP: { skip 'libsvante-mpi was not built', 2 unless $has_mpi }

# A plan's keys depend on the method that wins, so all plans count as one.
sub keys_of {
    my ($value, $path) = @_;
    return map { keys_of($_, $path) } @$value if ref $value eq 'ARRAY';
    return if ref $value ne 'HASH';
    return map { ("$path$_", keys_of($value->{$_}, /plan$/ ? 'plan.' : $_ eq 'magnetic' ? '' : "$_.")) } keys %$value;
}

my (%found, %pinned);
for my $name (keys %commands) {
    local $Utility::PRELUDE = $name =~ /-mpi$/ ? "'$ENV{SVANTE_TEST_MPIRUN}' 1" : '';
    $found{$name}{$_} = 1 for (utility("$name --help"))[1] =~ /^  (-\S+)/mg;
    for my $key (map { keys_of(json_of("$name $_ --device cpu"), '') } @{ $commands{$name} }) {
        $found{ $key =~ /^plan\./ ? 'forces' : $name }{$key} = 1;
    }
}
delete @{ $found{"$_-mpi"} }{ keys %{ $found{$_} } } for qw(forces react);
for (grep {/^\w/} split /\n/, slurp("$DATA/interface.txt")) {
    my ($name, $word) = split;
    $pinned{$name}{$word} = 1;
}
is_deeply [sort keys %{ $found{$_} }], [sort keys %{ $pinned{$_} }], "svante-$_ has its flags and keys, and no others" for sort keys %commands;

SKIP: {
    my $manual = ($ENV{SVANTE_TEST_SOURCE} // '') . '/man';
    skip 'the manual is not here', 1 unless -e "$manual/svante.7";

    # A page may leave to another what both have.
    my %refers = (map({ $_ => 'forces' } qw(tune estimate-error integrate)), react => 'ode');
    for my $name (sort keys %commands) {
        my $text = join '', map { slurp("$manual/svante$_") =~ s/\\-/-/gr } '.7', map {"-$_.1"} $name, $refers{$name} // ();
        my %marked = map { $_ => 1 } map {/[\w-]+/g} $text =~ /^\.B.*/mg;
        is_deeply [grep { !$marked{s/.*\.//r} } sort keys %{ $pinned{$name} }], [], "the manual has those of svante-$name";
    }
}

done_testing;

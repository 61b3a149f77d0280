#!/usr/bin/env perl
# The examples in Python: an ASE calculator over the installed library, and a crystal that it relaxes.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Test::More;
use Installed;
use Utility;

plan skip_all => 'Python cannot load a sanitized library' if $SANITIZERS;
my ($python) = grep { have "$_ -c 'import ase'" } '/usr/bin/python3', 'python3' or plan skip_all => 'ASE is not installed';
@ENV{qw(PYTHONPATH PYTHONDONTWRITEBYTECODE PYTHONUTF8)} = (join(':', $EXAMPLES, $ENV{PYTHONPATH} // ()), 1, 1);

# Where attraction and repulsion balance, in eV and angstroms.
my ($attraction, $repulsion, $rho) = (1.747564594633 * 14.3996454, 6 * 1090, 0.321);
my $r = 3;
$r = $rho * log($repulsion * $r**2 / ($attraction * $rho)) for 1 .. 40;

my @found = output_of("$python '$EXAMPLES/relax-salt.py'") =~ / (-?\d\S*)/g;
near $found[$_], 2 * $r, 2e-5, 'rock salt relaxes to its lattice constant' for 0 .. 2;
is "@found[3 .. 5]", '90.00 90.00 90.00', 'and to a cube';
near $found[6], -$attraction / $r * (1 - $rho / $r), 1e-6, "with Born and Mayer's energy";

relay_checks("$python '$FindBin::Bin/clients/calculator.py'");

done_testing;

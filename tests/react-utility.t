#!/usr/bin/env perl
# svante-react: its flags, tables, plots and errors.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use JSON::PP 'decode_json';
use Test::More;
use Utility qw(:DEFAULT csv_of rows_of cells);

spew 'hydrogen.yaml', slurp("$EXAMPLES/hydrogen.yaml");
spew 'fresh.csv',     "T,P,H2,O2,N2\n1200,101325,0.028,0.226,0.746\n";
my $toy   = 'react hydrogen.yaml --device cpu';
my $fresh = "$toy --states fresh.csv";

# Isomers with cp = 3.5 R and a molar mass of 28.014. The first turns into the second at 1000 / s,
# which warms the pure gas by 1000 K at constant pressure, and by 1400 K at constant volume.
sub isomers {
    my ($path, @names) = @_;
    my $species = join '', map {
        my $heat = $_ ? 0 : 3500;
        "- {name: '$names[$_]', composition: {N: 2}, thermo: {model: NASA7,"
            . " temperature-ranges: [200, 5000], data: [[3.5, 0, 0, 0, 0, $heat, 0]]}}\n"
    } 0 .. $#names;
    spew $path, "phases: [{name: gas, thermo: ideal-gas, kinetics: gas}]\nspecies:\n$species"
        . "reactions: [{equation: '$names[0] => $names[1]', rate-constant: {A: 1000, b: 0, Ea: 0}}]\n";
}
isomers 'decay.yaml', qw(A B C);
my $decay = 'react decay.yaml --device cpu';
my $pure  = '--set T=500 --set P=1e5 --set A=1';

for my $device (devices()) {
    my $react  = "react decay.yaml --device $device";
    my $report = json_of("$react $pure --dt 1e-3 --count 50 -o out.csv");
    like "@$report{qw(n failed method device)}", qr/^50 0 rosenbrock $device(:\d+)?$/, "a batch ran on $device";
    is_deeply [grep { !($report->{$_} > 0) } qw(seconds setup_seconds)], [], 'with its times';
    my $end = (table_of(slurp('out.csv')))[-1];
    near $end->{T}, 1500 - 1000 / exp 1, 1e-5, 'to the exact temperature';
    is cells('P C time status', $end), '100000,0,0.001,ok', 'at constant pressure';
    my ($wide) = rows_of("$react $pure --dt 1e-3 --precision double");
    my ($host) = rows_of("react decay.yaml --device cpu $pure --dt 1e-3");
    near $wide->{T}, $host->{T}, 1e-11, '--precision double has the digits of the CPU';
    near((rows_of("$react $pure --dt 1e-3 --constant volume"))[0]{P}, 200 * (1900 - 1400 / exp 1), 1e-5, '--constant volume');

    ($end) = rows_of("$react $pure --dt 1e-3 --steps 3 --history history.csv");
    my @history = table_of(slurp('history.csv'));
    is cells('time', @history), '0 0.001 0.002 0.003', 'a history has every global step';
    near $history[2]{A}, exp -2, 1e-5, 'with its state';
    is cells('T A', $history[-1]), cells('T A', $end), 'and ends with the result';

    my ($rates) = rows_of("$react $pure --rates");
    near $rates->{B}, 1000 * 1e5 / (8314.46261815324 * 500), 1e-12, '--rates';
    near $rates->{heat_release}, 3500 * 1000 * 1e5 / 500, 1e-12, 'with the heat release';

    spew 'lit.csv', "T,P,A,C\n500,1e5,1,0\n600,1e5,0.3,0.7\n700,1e5,0.5,0.5\n";
    my ($status, $out, $err) = utility("$react --states lit.csv --ignition --json -o out.csv");
    my @rows = table_of(slurp('out.csv'));
    is cells('T A status', @rows), '500,1,ok 600,0.3,no-ignition 700,0.5,ok', 'delays stand beside their starts';
    near $rows[2]{delay}, log(5) / 1000, 1e-4, 'and are exact';
    is_deeply [$status, $rows[1]{delay}, @{ decode_json($out) }{qw(failed events)}], [0, 'nan', 0, 2], 'not to ignite is no failure';
    like $err, qr/warning: 1 of 3 systems did not ignite; the first is row 2, .* 400 K hotter after 10 s/, 'but gets a warning';

    spew 'mixed.csv', "T,P,A,B\n500,1e5,0,0\n500,1e5,1,0\n-5,1e5,1,0\n500,0,1,0\n500,1e5,nan,1\n500,1e5,1,-2\n";
    for my $task ('--dt 1e-3', '--rates', '--ignition') {
        ($status, undef, $err) = utility("$react --states mixed.csv $task -o out.csv");
        is cells('status', table_of(slurp('out.csv'))), 'not-finite ok' . ' not-finite' x 4, "with $task, bad rows fail alone";
        like "$status $err", qr/^1 .*row 1: the masses sum to 0,.*row 6: the masses sum to -1,.*5 of 6 systems failed/s, 'and are named';
    }
}

for my $method (qw(radau rosenbrock exp4 exprb43 rkc rk)) {
    is json_of("$decay $pure --dt 1e-3 --method $method --rtol 1e-8 -o out.csv")->{method}, $method, "--method $method";
    near((table_of(slurp('out.csv')))[0]{A}, exp -1, 1e-5, 'solves the decay');
}

sub steps_of { return (rows_of("$decay $pure --dt 1e-3 --counters $_[0]"))[0]{accepted_steps} }
is steps_of('--fixed-step 6.25e-5'), 16, '--fixed-step';
for my $name (qw(T a)) {
    cmp_ok steps_of("--rtol 0 --atol 1 --atol $name=1e-8"), '>', 2 * steps_of('--rtol 0 --atol 1 --atol C=1e-8'), "--atol $name=X";
}
refused "$fresh --dt 1 --quiet --max-steps 2", 1, 'row 1: too-many-steps';

near((rows_of("$decay $pure --ignition --rise 900"))[0]{delay}, log(10) / 1000, 1e-4, '--rise');
is cells('status', rows_of("$decay $pure --ignition --dt 5e-4")), 'no-ignition', '--dt is the longest wait';
my $curve = "$decay --set P=1e5 --set A=1 --sweep T=1000:1500:6 --ignition";
is cells('T', rows_of($curve)), '1000 1100 1200 1300 1400 1500', 'a sweep makes a delay curve';
like((utility($curve))[1], qr/^ignited +6\n.*delay \(s\).*^6 +1500 +100000 +0\.0005108 +ok$/ms, 'which the summary shows');
like((utility("$decay $pure --dt 1"))[1], qr/^systems +1\n.*^T +1(499\.99|500).*^status +ok$/ms, 'the summary of a reactor');
isomers 'many.yaml', 'A' .. 'Z';
like((utility("react many.yaml --device cpu $pure --rates"))[1], qr/^R +0\nheat_release +[67]\S+\nstatus +ok\nand more/m, 'and of many rates');
is_deeply [utility("$decay $pure --dt 1 --quiet")], [0, '', ''], '--quiet prints nothing';
is json_of("$decay $pure --count 0 $_")->{n}, 0, "a batch may be empty with $_" for '--dt 1', '--rates', '--ignition';
is cells('A time', rows_of("$decay $pure --dt 1 --steps 0")), '1,0', 'no steps leave the start';
is cells('time', rows_of("$decay $pure --sweep t_end=1:2:2")), '1 2', 'each system may have its own time';
csv_of("$decay $pure --dt 1e-3 --history history.csv");
is scalar(table_of(slurp('history.csv'))), 201, 'a history without --steps has 200';

spew 'order.csv', "b,p,t\n1,1e5,500\n";
for (['--dt 1', 'B,P,T,A,C,time,status'], ['--ignition', 'B,P,T,A,C,delay,status'], ['--rates', 'T,P,A,B,C,heat_release,status']) {
    like csv_of("$decay --states order.csv $_->[0]"), qr/\A$_->[1]\n/, "the columns of $_->[0]";
}
for my $task ('--dt 1e-9 --counters', '--ignition') {
    spew 'result.csv', csv_of("$decay $pure $task");
    near((rows_of("$decay --states result.csv --dt 1e-3"))[0]{A}, exp -1, 1e-5, "the result of $task serves as states");
}
spew 'result.csv', csv_of("$decay $pure --rates");
refused "$decay --states result.csv --dt 1", 2, '"heat_release", is unknown';

my $still = '--dt 1 --steps 0';
spew 'sums.csv', "T,P,A,B\n500,1e5,0.5,0.5000005\n500,1e5,0.2,0.6\n500,1e5,3,1\n500,1e5,1.1,-0.1\n";
my ($status, $out, $err) = utility("$decay --states sums.csv $still --count 8 -o out.csv");
is cells('A', (table_of(slurp('out.csv')))[0 .. 3, 6]), '0.5 0.25 0.75 1.1 0.75', 'mass fractions are scaled';
is $err =~ s/svante-react: warning: //gr, <<'END', 'with a warning for each row in doubt';
row 2: the mass fractions sum to 0.8, and are scaled to 1
row 3: the mass fractions sum to 4, and are scaled to 1; if they are moles or mole fractions, add --moles
row 4: B is negative
END
like((utility("$decay $pure $still --sweep B=1:2:99"))[2], qr/\A(.*row \d:.*\n){5}.* 99 rows are in doubt\n\z/, 'but not for very many');
near((rows_of("$toy --set T=500 --set P=1e5 --set H2=2 --set O2=1 --moles $still"))[0]{H2}, 4.032 / 36.03, 1e-12, '--moles');

isomers 'names.yaml', 'C4H6(1,3)', qw(CO Co t P P_ status), '1,3-X', 'CO,Co', 'CH2=CH2';
my $names  = "react names.yaml --device cpu $still";
my $header = 'T,P,"C4H6(1,3)",CO,Co,t,P__,P_,status,"1,3-X","CO,Co",CH2=CH2';
my $values = '500,100000,0.01,0.02,0.03,0.04,0.05,0.06,0.07,0.08,0.09,0.55';
spew 'names.csv', "$header\n$values\n";
spew 'result.csv', csv_of("$names --states names.csv");
is slurp('result.csv'), "$header,time,status_\n$values,0,ok\n", 'odd names go in and out';
is csv_of("$names --states result.csv"), slurp('result.csv'), 'and back in';
like csv_of('react names.yaml --device cpu --states names.csv --rates'), qr/\A\Q$header\E,heat_release,status_\n/, 'and name the rates';
spew 'names.csv', "c4h6(1,3),T,1,3-X,CO,Co,P\n0.1,500,0.2,0.3,0.4,1e5\n";
is cells('C4H6(1,3) 1,3-X CO Co CO,Co', rows_of("$names --states names.csv")), '0.1,0.2,0.3,0.4,0', 'commas need no quotes';
is cells('CH2=CH2', rows_of("$names --set T=500 --set P=1e5 --set CH2=CH2=1")), 1, 'a flag may name a species with =';
refused "$names --set co=1", 2, 'no species "co"; did you mean CO or Co?';

like((utility('react hydrogen.yaml'))[1], qr/^species +8\nreactions +7\n.*^H2 +2\.016\nO2 +31\.998\n/ms, 'without states, a listing');
my $listing = json_of('react - <hydrogen.yaml');
is_deeply [$listing->{elements}, $listing->{species}[3]], [3, { name => 'H', molar_mass => 1.008 }], 'as JSON';
like csv_of('react names.yaml'), qr/\Aspecies,molar_mass\n"C4H6\(1,3\)",28\.014\n/, 'and as a table';
like((utility('react --help'))[1], qr/^Usage: svante-react .*--thermo.*--ignition.*--json/s, '--help');

SKIP: {
    skip 'gnuplot is not installed', 9 unless have('command -v gnuplot');
    my $many = "$fresh --dt 2e-4 --count 20";
    is csv_of("$many --plot time.svg"), csv_of($many), 'a plot leaves the results alone';
    like slurp('time.svg'), qr/ 2400<.*>mass fraction<.*>T \(K\)<.*>time \(s\)<.*>T<.*>O2<.*>H2O</s, 'and has T and the main species';
    unlike slurp('time.svg'), qr/>(N2|P)</, 'but not what stays as it is';
    my $sweep = "$fresh --sweep T=1000:1500:6";
    utility("$sweep --dt 5e-5 --plot ends.svg");
    like slurp('ends.svg'), qr/>1000<.*>1500<.*>H2O</s, 'the ends along a sweep';
    utility("$sweep --ignition --plot delay.svg");
    like slurp('delay.svg'), qr/>1e-05<.*>1e-04<.*>0\.7<.*>ignition delay \(s\)<.*>1000 K \/ T</s, 'delays against 1000/T';
    utility("$sweep --ignition --plot delay.png");
    like slurp('delay.png'), qr/\A\x89PNG/, 'as PNG';
    like((utility("$sweep --ignition --dt 1e-9 --plot none.svg"))[2], qr/nothing to draw/, 'no delays, no plot');

    my ($examples) = slurp("$FindBin::Bin/../man/svante-react.1") =~ /^\.SH EXAMPLES(.*)/ms;
    spew 'examples.sh', join('', $examples =~ /^\.EX\n(.*?)^\.EE/msg) =~ s/\\-/-/gr =~ s/\\e/\\/gr;
    is join(' ', (shell("PATH='$ENV{SVANTE_TEST_BIN}':\$PATH sh -e examples.sh"))[0, 2]), '0 ', "the manual's examples run";
    near((table_of(slurp('burnt.csv')))[0]{T}, 2726.6527, 1e-5, "to Cantera's temperature");
}

spew 'broken.yaml', slurp('hydrogen.yaml') =~ s/H \+ HO2 <=> 2 OH/H + HO2 <=> OH/r =~ s/O \+ H2 <=> H \+ OH/O + H2 <=> OH/r;
($status, undef, $err) = utility('react broken.yaml');
is "$status " . (() = $err =~ /warning: broken\.yaml:\d+: /g), '2 2', 'each problem of a mechanism has its line';

for (["P,H2\n1e5,1\n", 'T, the temperature in K, is missing'], ["T,H2\n500,1\n", 'P, the pressure in Pa, is missing'],
    ["T,P\n500,1e5\n", 'no species is given'], ["T,P,H20\n500,1e5,1\n", 'bad.csv:1: column 3, "H20", is unknown; did you mean H2O?'],
    ["T,P,t_end,H2\n500,1e5,-1,1\n", 'row 1: t_end is negative'])
{
    spew 'bad.csv', $_->[0];
    refused "$toy --states bad.csv --ignition", 2, $_->[1];
}
refused 'react', 2, 'name a mechanism file';
refused 'react missing.yaml', 2, 'missing.yaml: cannot open';
refused 'react hydrogen.yaml --phase soup', 2, 'soup';
refused "react '$DATA/kinetics/forms.ck' --thermo missing.dat", 2, 'missing.dat: cannot open';
refused 'react - --states -', 2, 'both want standard input';
refused 'react - --thermo -', 2, 'wanting standard input';
refused "$toy --dt 1", 2, '--dt needs states';
refused $fresh, 2, 'give the time by --dt';
refused "$fresh --dt 0", 2, 'not a positive number';
refused "$fresh --steps 2", 2, '--steps needs --dt';
refused "$fresh --dt 1e308 --steps 9", 2, 'is not finite';
refused "$fresh --dt 1 --rise 9", 2, '--rise needs --ignition';
refused "$fresh --dt 1 --constant T", 2, 'not one of pressure|volume';
refused "$fresh --dt 1 --atol P=1", 2, 'no species "P"';
refused "$fresh --rates $_", 2, 'does not go with --rates' for '--dt 1', '--plot x.svg', '--counters';
refused "$fresh --ignition $_", 2, 'does not go with --ignition' for '--rates', '--steps 2', '--history x.csv';
refused "$fresh --dt 1 --plot x.pdf", 2, 'must end in .svg or .png';
refused "$fresh --dt 1 --json -o -", 2, 'both want standard output';
refused "$fresh --dt 1 -o /dev/full", 1, 'No space left';

done_testing;

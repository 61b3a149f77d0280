#!/usr/bin/env perl
# svante-ode: its results, flags, tables, plots and errors.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use Encode 'encode';
use JSON::PP 'decode_json';
use Test::More;
use Utility qw(:DEFAULT csv_of rows_of cells);

my $robertson = "$EXAMPLES/robertson.ode";
my $lorenz    = "$EXAMPLES/lorenz.ode";

spew 'decay.ode', "par k=1, unused=0\nx'=-k*x\ny'=1\ninit x=1\naux twice=2*x\n\@ t0=1, total=2\n";
spew 'spring.ode', "x'=v\nv'=-x\ninit x=1\n\@ total=10\n";
spew 'blow-up.ode', "x'=x^2\n\@ total=2\n";
my $decay = 'ode decay.ode --device cpu';

sub header_of { return csv_of(@_) =~ s/\n.*//sr }

sub all_near {
    my ($got, $expected, $relative, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my @off = grep { !(abs($got->[$_] - $expected->[$_]) <= $relative * abs $expected->[$_]) } 0 .. $#$expected;
    ok(@$got == @$expected && !@off, $name) or diag "got @$got, not @$expected";
}

# The end values of Robertson and Lorenz are SciPy's, good to 1e-10.
my @robertson_ends = (
    5.62485314986e-02, 1.19156881824e-07, 9.43751349345e-01, 1.78659211421e-02, 7.27475146844e-08,
    9.82134006110e-01, 8.52006051988e-03, 5.15516160065e-08, 9.91479887929e-01);
my @lorenz_end = (-9.40845056706, -9.09619907119, 28.5816276244);

for my $device (devices()) {
    my $report = json_of("ode $robertson --device $device --sweep k=0.02:0.06:3 --rtol 1e-8 --atol 1e-14 --method radau -o out.csv");
    like "@$report{qw(n failed method device)}", qr/^3 0 radau $device(:\d+)?$/, "Robertson ran on $device";
    all_near [map { @$_{qw(a b c)} } table_of(slurp('out.csv'))], \@robertson_ends, 1e-6, 'to the known ends';

    my $on_device = "ode decay.ode --device $device --method rk --rtol 1e-9";
    spew 'mixed.csv', "k,x,unused,t_end\n2,3,0,2\n1,nan,0,3\n0.5,1,0,-1\n1,7,-inf,3\n1,1,0,NaN\n";
    my ($status, $out, $err) = utility("$on_device --states mixed.csv --json -o out.csv");
    my @rows = table_of(slurp('out.csv'));
    is_deeply [$status, decode_json($out)->{failed}, $err],
        [1, 3, "svante-ode: 3 of 5 systems failed; the first is row 2: not-finite at t = 1\n"], 'failures are counted';
    is cells('t status', @rows), '2,ok 1,not-finite -1,ok 1,not-finite 1,not-finite', 'each system has its own end';
    all_near [map { @$_{qw(x twice)} } @rows[0, 2]], [map { ($_, 2 * $_) } 3 * exp(-2), exp 1], 1e-7, 'the others are unharmed';
    is cells('x unused', $rows[3]), '7,-inf', 'a failed one keeps its start';

    @rows = rows_of("$on_device --sweep k=1:2:2 --step 0.75 --history history.csv");
    my @history = table_of(slurp('history.csv'));
    is cells('system t', @history), '1,1 2,1 1,1.75 2,1.75 1,2.5 2,2.5 1,3 2,3', 'a history has every global step';
    all_near [map { $_->{twice} } @history], [map { 2 * exp($_->{system} * (1 - $_->{t})) } @history], 1e-7, 'with its auxiliaries';
    is cells('x y', @history[-2, -1]), cells('x y', @rows), 'and ends with the result';

    $report = json_of("$on_device --sweep k=1:2:2 --count 20000 --max-memory 5e5 -o out.csv");
    @rows = table_of(slurp('out.csv'));
    is cells('k x', @rows), join(' ', (cells('k x', @rows[0, 1])) x 10000), '--count cycles the systems';
    is $report->{chunks} > 1, $device ne 'cpu', '--max-memory splits the batch on a GPU only';
}

for my $method (qw(auto radau rosenbrock exp4 exprb43 rkc rk)) {
    my $report = json_of("ode $lorenz --device cpu --method $method --rtol 1e-9 -o out.csv");
    like $report->{method}, $method eq 'auto' ? qr/^(?!auto)/ : qr/^$method$/, "--method $method";
    all_near [@{ (table_of(slurp('out.csv')))[0] }{qw(x y z)}], \@lorenz_end, 1e-4, 'solves Lorenz';
}

my $report = json_of("$decay --gpu-lanes 4");
is_deeply [grep { !($report->{$_} > 0) } qw(n seconds setup_seconds device_seconds)], [], 'the report has its times';
is json_of("$decay --count 0")->{n}, 0, 'a batch may be empty';
like((utility('ode --help'))[1], qr/^Usage: svante-ode .*--sweep.*--json/s, '--help');
like((utility("$decay --sweep k=0:1:9"))[1], qr/^systems +9\n.*^k +0 +0\.125 +0\.25\n.*^status( +ok){3}\nand more/ms, 'the summary');
is_deeply [utility("$decay --quiet")], [0, '', ''], '--quiet prints nothing';
is cells('x', rows_of('ode - --device cpu --t-end 0 <spring.ode')), 1, 'a model from standard input';

is cells('t', map { rows_of("$decay $_") } '', '--t-start 10', '--t-end -1', '--t-start 5 --t-end 6'), '3 12 -1 6', 'the times';
near((rows_of("$decay --t-end -1 --step 0.3"))[0]{x}, exp 2, 1e-5, 'global steps go backwards');
near((rows_of("$decay --set K=2 --set x=9 --set x=5"))[0]{x}, 5 * exp(-4), 1e-5, '--set');

spew 'two.csv', "Y,x\n1,2\n3,4\n";
my $still = "$decay --t-end 1";
is cells('k', (rows_of("$still --sweep k=0.7:0.1:4"))[0, 3]), '0.7 0.1', 'a sweep has both ends exactly';
is cells('k', rows_of("$still --sweep k=0.1:0.9:3")), '0.1 0.5 0.9', 'and is linear';
is cells('y unused k', rows_of("$still --states two.csv --sweep unused=5:6:2 --sweep k=0:1:2")),
    '1,5,0 1,5,1 1,6,0 1,6,1 3,5,0 3,5,1 3,6,0 3,6,1', 'sweeps and a table make a grid';
is cells('y x', rows_of("$still --states two.csv --set x=8 --count 3")), '1,8 3,8 1,8', 'a flag outranks the table';
is cells('t', rows_of("$decay --sweep t_end=2:4:3")), '2 3 4', 'the end time can be swept';
is header_of("$still --states two.csv --sweep unused=0:1:2 --counters"),
    'y,x,unused,k,twice,t,status,accepted_steps,rejected_steps,rate_calls,jacobian_calls,linear_calls', 'the order of columns';

spew 'names.ode', "par t_end=4\nstatus'=1\naux status=2*status\naux T=t\naux t_end=5\n\@ total=1\n";
spew 'names.csv', csv_of('ode names.ode --device cpu --counters');
like slurp('names.csv'), qr/\Astatus,t_end,status__,T_,t_end__,t,status_,accepted_steps,/, 'names that clash get underscores';
near((rows_of('ode names.ode --device cpu --states names.csv'))[0]{status}, 2, 1e-12, 'a result serves as states');

srand 1;
my @numbers = (0, 1e23, 2**-1074, 2**-1022, 2**70, 1e15, 0.0001, map { (rand() - 0.5) * 10**($_ % 600 - 300), rand } 1 .. 2000);
spew 'digits.csv', join '', "unused\n", map { sprintf "%.17g\n", $_ } @numbers;
sub fewest_digits {
    my ($number) = @_;
    return (grep { $_ == $number } map { sprintf '%.*g', $_, $number } 15 .. 17)[0];
}
is_deeply [map { $_->{unused} } rows_of("$still --states digits.csv")], [map { fewest_digits($_) } @numbers], 'numbers keep their digits';

sub steps_of { return (rows_of("$decay --method rk --counters $_[0]"))[0]{accepted_steps} }
is steps_of('--fixed-step 0.125'), 16, '--fixed-step';
cmp_ok steps_of('--max-step 0.01'), '>=', 200, '--max-step';
cmp_ok steps_of('--rtol 1e-10'), '>', 2 * steps_of(''), '--rtol';
cmp_ok steps_of('--rtol 0 --atol 1e-12'), '>', 2 * steps_of('--rtol 0 --atol 1e-3'), '--atol';
is steps_of('--rtol 0 --atol X=1e-12 --atol 1e-3'), steps_of('--rtol 0 --atol x=1e-12 --atol y=1e-3'), '--atol by name';
cmp_ok steps_of('--rtol 0 --atol x=1e-12 --atol 1e-3'), '>', 2 * steps_of('--rtol 0 --atol 1e-3'), 'outranks the plain one';
refused "$decay --quiet --max-steps 2 --rtol 1e-12", 1, 'row 1: too-many-steps at t = 1';
refused "$decay --quiet --min-step 1 --rtol 1e-12", 1, 'row 1: step-too-small at t = 1';

my $quarter = atan2 1, 0;
for (['', $quarter], ['--crossing falling', $quarter], ['--crossing rising', 3 * $quarter]) {
    my ($crossing, $time) = @$_;
    is json_of("ode spring.ode --device cpu --event x $crossing --rtol 1e-9 -o out.csv")->{events}, 1, "--event $crossing";
    near((table_of(slurp('out.csv')))[0]{t}, $time, 1e-7, 'stops on time');
}

my ($status, $out, $err) = utility('ode blow-up.ode --device cpu --sweep x=0.25:1:2 --history history.csv -o - --quiet');
like "$status $err", qr/^1 .*1 of 2 systems failed; the first is row 2: \S+ at t = (1\.0000|0\.9999)/, 'a pole is a failure';
near((table_of($out))[0]{x}, 0.5, 1e-5, 'which spoils no other system');
like slurp('history.csv'), qr/\Asystem,t,x,status\n1,0,0\.25,ok\n2,0,1,ok\n(.*\n){400}\z/, 'a history has 200 steps by default';
utility("$decay --states mixed.csv --t-end 2 --step 1 --history history.csv");
is cells('x status', grep { $_->{system} == 4 } table_of(slurp('history.csv'))), '7,not-finite 7,not-finite', 'and shows bad starts';

my $clean  = "k,x\n0.5,1250\n2,-0.125\n";
my %tables = (
    'CRLF and a BOM'        => "\xef\xbb\xbf" . $clean =~ s/\n/\r\n/gr,
    'UTF-16 with tabs'      => encode('UTF-16', $clean =~ s/,/\t/gr),
    'blanks'                => "  K     X\n\n  .5  1.25D+03\n  2.  -1.25d-1",
    'quotes'                => qq{"k", "x"\n"0.5", "1250"\n'2',="-0.125"\n},
    'decimal commas'        => "k;x\n0,5;1250\n2;-0,125\n",
    'quoted decimal commas' => qq{k,x\n"0,5",1250\n2,"-0,125"\n},
    'groups of digits'      => "k;x\n0,5;1.250,0\n2;-0,125\n",
    'sep='                  => "sep=;\n" . $clean =~ s/,/;/gr,
    'a title'               => "Rates k, 2 runs\n2026-01-02\n# k\n,,\n$clean",
    'comments'              => "k,x\n# first\n0.5,1250 # large\n2,-0.125\n",
    "NumPy's header"        => "# k x\n5.0e-01 1.25e+03\n2.0e+00 -1.25e-01\n",
    'trailing separators'   => "k,x,,\n0.5,1250,,\n,,,\n2,-0.125,,\n,,,\n",
    'an index'              => ",Unnamed: 0,k,x\n0,0,0.5,1250\n1,1,2,-0.125\n",
    'an index and tabs'     => "\tk\tx\n0\t0.5\t1250\n1\t2\t-0.125\n",
    'a repeated header'     => "k,x\n0.5,1250\nk,x\n2,-0.125\n",
    'columns of a result'   => "status,k,t,x,twice\nok,0.5,1,1250,nan\nevent,2,,-0.125,0\n");
for my $form (sort keys %tables) {
    spew 'table.csv', $tables{$form};
    is cells('k x', rows_of("$still --states - <table.csv")), '0.5,1250 2,-0.125', "a table with $form";
}
spew 'table.csv', "k\n0,5\n1,250\n";
is cells('k', rows_of("$still --states table.csv")), '0.5 1.25', 'a single column with decimal commas';

for (
    ['',                         '1: there is no header'],
    ["1,2\n",                    '1: numbers come before any header'],
    ["k,x\n",                    '1: no row follows the header'],
    ["t,status\n1,ok\n",         '1: no column gives the systems a value'],
    ["Title\nk,unsed\n1,2\n",    '2: column 2, "unsed", is unknown; did you mean unused?'],
    ["speed;mass\n1;2\n",        '1: column 1, "speed", is unknown; the names are x, y, k, unused, t_end'],
    ["k,x,K\n1,2,3\n",           '1: columns 1 and 3 are both k'],
    ["k,x\n1,2\n1,2 mol\n",      '3: x "2 mol" in column 2 is not a number'],
    ["k,x\n#N/A,2\n",            '2: k "#N/A" in column 1 is not a number'],
    ["k,x\n,2\n",                '2: k has no value in column 1'],
    ["k,x\n1,2\n1",              '3: x has no value in column 2'],
    [qq{k\n1\n""\n},             '3: k has no value in column 1'],
    ["k\tx\n\t2\n",              '2: the row has values for 1 of the 2 columns'],
    ["k x\n0 1 2\n",             '2: column 3 holds "2" but has no name'],
    ["k,x\n0,5,2\n",             '2: column 3 holds "2" but has no name; decimal commas need semicolons'],
    ["k\tx\n1,250\t2\n",         '2: k "1,250" is ambiguous: the comma'],
    ["k;x\n1,250;0.5\n",         '2: k "1,250" is ambiguous: the comma'],
    ["k;x\n1;1.250\n0,5;1\n",    '2: x "1.250" is ambiguous: the point'],
    ["k;x\n1.250.5;1\n",         '2: k "1.250.5" in column 1 is not a number'],
    ["k\n1\0\n",                 '2: this is not text'])
{
    spew 'bad.csv', $_->[0];
    refused "$decay --states bad.csv", 2, "bad.csv:$_->[1]";
}

SKIP: {
    skip 'gnuplot is not installed', 9 unless have('command -v gnuplot');
    my $many = "ode $robertson --device cpu --count 100";
    is csv_of("$many --plot time.svg"), csv_of($many), 'a plot leaves the results alone';
    like slurp('time.svg'), qr/>1e-07<.*>t<.*>a<.*>b<.*>c</s, 'and has time courses, over decades';
    utility("$decay --step 0.5 --plot steps.svg");
    like slurp('steps.svg'), qr/>x<.*? d='M\S+ L\S+ M\S+(\s+L\S+){4}\s*'/s, 'with --step, at the global steps';
    utility("ode $lorenz --device cpu --t-end 0.5 --sweep x=-1:1:2 --sweep rho=0:28:20000 --plot sweep.svg");
    like slurp('sweep.svg'), qr/>-10<.*>rho</s, 'a sweep is drawn on linear axes';
    cmp_ok -s 'sweep.svg', '<', 5e5, 'and thinned out';
    utility('ode names.ode --device cpu --sweep t_end=0:1:2 --plot names.svg');
    like slurp('names.svg'), qr/>t_end</, 'a name is plain text';
    utility("$decay --plot time.png");
    like slurp('time.png'), qr/\A\x89PNG/, 'a plot as PNG';
    like((utility('ode blow-up.ode --device cpu --sweep x=1:2:2 --plot none.svg'))[2], qr/nothing to draw/, 'failed systems are left out');
    refused "$decay --plot missing/plot.svg", 2, 'missing/plot.svg: cannot write';
}

spew 'broken.ode', "x'=1\ny'=(x\n";
refused 'ode', 2, 'name a model file';
refused 'ode missing.ode --device cpu', 2, 'missing.ode: cannot open';
refused 'ode broken.ode --device cpu', 2, 'broken.ode:2:';
refused 'ode - --states -', 2, 'both want standard input';
refused "$decay --states missing.csv", 2, 'missing.csv: cannot open';
refused "$decay --sweep k=$_", 2, "\"k=$_\" is not NAME=FROM:TO:COUNT" for qw(0:1 0:1:0 0:1:2.5 0:inf:2);
refused "$decay --sweep twice=0:1:2", 2, 'no variable or parameter "twice"; the names are x, y, k';
refused "$decay --sweep k=0:1:2 --set k=1", 2, 'another flag gives k';
refused "$decay --sweep k=0:1:1e5 --sweep x=0:1:1e5", 2, 'the sweeps make more than 2147483647';
refused "$decay --sweep k=0:1:2e9 --states two.csv", 2, 'the table and the sweeps make more than';
refused "$decay --set k=nan", 2, 'is not NAME=VALUE with a finite number';
refused "$decay --atol k=1", 2, 'no variable "k"';
refused "$decay --atol -1", 2, 'a finite X of 0 or more';
refused "$decay --rtol 1e-16", 2, 'lost in rounding';
refused "$decay --method euler", 2, 'not one of auto|radau';
refused "$decay --step 0", 2, 'not a positive number';
refused "$decay --gpu-lanes 3", 2, 'use 1, 2, 4, 8, 16 or 32';
refused "$decay --crossing rising", 2, '--crossing needs --event';
refused "$decay --event nothing", 2, 'nothing';
refused "$decay --states mixed.csv --step 1", 2, 't_end lies both before and after the start';
refused "$decay --plot x.pdf", 2, 'must end in .svg or .png';
refused "$decay --json -o -", 2, 'and -o - both want standard output';
refused "$decay --json --history -", 2, 'and --history - both want standard output';
refused "$decay --history x.csv -o x.csv", 2, 'both name x.csv';
refused "$decay -o /dev/full", 1, 'No space left';

spew 'wide.ode', "x[1..1000]'=1\n";
refused 'ode wide.ode --device cpu --count 2e9', 1, '2000000000 systems need';

spew 'kept.csv', 'precious';
refused "$decay --history /dev/full -o kept.csv", 1, '/dev/full: cannot write: No space left';
is_deeply [slurp('kept.csv'), glob '.svante-*'], ['precious'], 'a failure leaves the output as it was';

SKIP: {
    skip 'script cannot make a terminal', 2 unless have 'script -qec true /dev/null';
    # The bar waits half a second, so the history's reader holds the run up for longer.
    my $held = "'$ENV{SVANTE_TEST_BIN}'/svante-$decay --count 5000 --step 0.5 --history -";
    my ($drawn, $quiet) = map { (shell(qq{script -qec "$held $_ | { head -c 1; sleep 1; cat; } >/dev/null" /dev/null}))[1] } '', '--quiet';
    like $drawn, qr/\rsolving +\[#+ +\] 50%/, 'a terminal gets a progress bar';
    is $quiet, '', 'unless --quiet';
}

SKIP: {
    my @models = glob "'" . ($ENV{SVANTE_TEST_XPPAUT} || 'none') . "/*.ode'";
    skip 'SVANTE_TEST_XPPAUT names no folder of models', 1 unless @models;
    for my $model (@models) {
        my ($status, undef, $err) = utility("ode '$model' --device cpu --quiet");
        ok($status == 0 || ($status == 2 && $err =~ /\Asvante-ode: \Q$model\E:\d+: /), "$model runs or is refused by line")
            or diag "status $status: $err";
    }
}

done_testing;

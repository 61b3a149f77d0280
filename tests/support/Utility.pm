# Running the utilities in a scratch folder, and reading what they write.
package Utility;

use strict;
use warnings;

use Exporter 'import';
use File::Temp 'tempdir';
use JSON::PP 'decode_json';
use Test::More;

our @EXPORT = qw(shell utility json_of refused slurp spew near relative_error frames_of
    table_of devices have $DATA $EXAMPLES);
our @EXPORT_OK = qw(csv_of rows_of cells);

our $DATA     = $ENV{SVANTE_TEST_DATA};
our $EXAMPLES = $ENV{SVANTE_TEST_EXAMPLES};

my $scratch = tempdir(CLEANUP => 1);
chdir $scratch or die "no scratch folder: $!";
$ENV{SVANTE_CACHE} = "$scratch/cache";
END { chdir '/' }

sub slurp {
    my ($path) = @_;
    open my $file, '<:raw', $path or die "$path: $!";
    local $/;
    return scalar <$file>;
}

sub spew {
    my ($path, $text) = @_;
    open my $file, '>:raw', $path or die "$path: $!";
    print {$file} $text;
    close $file or die "$path: $!";
    return $path;
}

# The exit status, standard output and standard error of a command line.
sub shell {
    my ($command) = @_;
    system "($command) </dev/null >stdout.log 2>stderr.log";
    return ($? & 127 ? -1 : $? >> 8, slurp('stdout.log'), slurp('stderr.log'));
}

sub have { return (shell(@_))[0] == 0 }

# What the shell does before it starts a utility.
our $PRELUDE = '';

sub utility { return shell("$PRELUDE '$ENV{SVANTE_TEST_BIN}'/svante-$_[0]") }

sub json_of {
    my ($status, $out, $err) = utility("$_[0] --json");
    die "svante-$_[0] gave $status: $err" if $status;
    return decode_json($out);
}

# One line on standard error, and nothing on standard output.
sub refused {
    my ($command, $expected, $words) = @_;
    my ($status, $out, $err) = utility($command);
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    ok($status == $expected && $out eq ''
            && $err =~ /\Asvante-[a-z-]+: .*\Q$words\E.*\n\z/, "refused: $words")
        or diag "status $status: $out$err";
}

sub near {
    my ($value, $expected, $relative, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    cmp_ok abs($value - $expected), '<=', $relative * abs $expected, $name;
}

# The rms difference of two columns, over the rms of the second.
sub relative_error {
    my ($got, $exact) = map { [map {@$_} @$_] } @_;
    my ($error, $size) = (0, 0);
    for (0 .. $#$exact) {
        $error += ($got->[$_] - $exact->[$_])**2;
        $size  += $exact->[$_]**2;
    }
    return sqrt($error / $size);
}

# Each frame's keys, and its columns as lists of rows.
sub frames_of {
    my @lines = split /\n/, slurp($_[0]);
    my @frames;
    while (@lines) {
        my ($count, $comment) = splice @lines, 0, 2;
        my %keys = map { s/"//gr } $comment =~ /(\w+)=("[^"]*"|\S+)/g;
        my %columns;
        for my $row (splice @lines, 0, $count) {
            my @words    = split ' ', $row;
            my @declared = split /:/, $keys{Properties};
            while (my ($name, undef, $width) = splice @declared, 0, 3) {
                push @{ $columns{$name} }, [splice @words, 0, $width];
            }
        }
        push @frames, { keys => \%keys, columns => \%columns };
    }
    return @frames;
}

# The rows of CSV text, each a hash by the header's names.
sub table_of {
    my ($names, @rows) = map { [/"/ ? map { tr/"//dr } "$_," =~ /("[^"]*"|[^,]*),/g : split /,/] } split /\n/, $_[0];
    return map { my %row; @row{@$names} = @$_; \%row } @rows;
}

# The result of a utility that has to succeed.
sub csv_of {
    my ($status, $out, $err) = utility("$_[0] --quiet -o -");
    die "svante-$_[0] gave $status: $err" if $status;
    return $out;
}

sub rows_of { return table_of(csv_of(@_)) }

# Some columns of some rows, as one line.
sub cells {
    my ($names, @rows) = @_;
    return join ' ', map { join ',', @$_{ split ' ', $names } } @rows;
}

# The devices to test on; a missing GPU is a visible skip.
sub devices {
    my $problem = json_of('info')->{cuda_problem};
    return qw(cpu cuda) if !$problem || $ENV{SVANTE_TEST_REQUIRE_GPU};
  SKIP: { skip "cuda: $problem", 1 }
    return 'cpu';
}

1;

#!/usr/bin/env perl
# Rates, end states and ignition delays against Cantera's, through svante-react.
use strict;
use warnings;

use FindBin;
use lib "$FindBin::Bin/support";
use List::Util qw(max sum);
use Test::More;
use Utility qw(:DEFAULT rows_of);

my $own = "$DATA/kinetics";
my ($kinetics, $cantera) = @ENV{qw(SVANTE_TEST_KINETICS SVANTE_TEST_CANTERA)};

sub table { return table_of(slurp($_[0])) }

sub write_states {
    my @names = sort keys %{ $_[0] };
    return spew 'states.csv', join '', map { join(',', @$_) . "\n" } [map {"\"$_\""} @names], map { [@$_{@names}] } @_;
}

# The largest of some errors has to be within a bound, and none may be NaN.
sub at_most {
    my ($bound, $name, @errors) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    ok(@errors && !grep({ !($_ <= $bound) } @errors), sprintf '%s: %.2g', $name, max @errors);
}

# The references have 0 for rates under 1e-40.
sub rate_errors {
    my ($got, $rates, $scales) = @_;
    return map {
        my $row = $_;
        map { abs($got->[$row]{$_} - $rates->[$row]{$_}) / ($scales->[$row]{$_} + 1e-30) } keys %{ $rates->[$row] };
    } 0 .. $#$rates;
}

# For each row, the rms over T and the mass fractions in units of the default tolerances.
sub end_errors {
    my ($got, $ends) = @_;
    return map {
        my ($row, $end) = ($got->[$_], $ends->[$_]);
        my @errors = map { ($row->{$_} - $end->{$_}) / (1e-10 + 1e-6 * abs $end->{$_}) } grep { $_ ne 'P' } keys %$end;
        sqrt(sum(map { $_**2 } @errors) / @errors);
    } 0 .. $#$ends;
}

sub relative_errors {
    my ($column, $got, @expected) = @_;
    return map { abs($got->[$_]{$column} / $expected[$_] - 1) } 0 .. $#expected;
}

sub check_rates {
    my ($react, $stem, $name) = @_;
    my @got = rows_of("$react --states '$stem-states.csv' --rates");
    at_most 1e-10, "$name: rates", rate_errors(\@got, map { [table("$stem-$_.csv")] } qw(rates rates-scale));
}

sub check_ends {
    my ($react, $stem, $name, $first_row, @ends) = @_;
    my $command = "$react --states '$stem-states.csv'";
    for (@ends) {
        my ($rigid, $dt) = /^(constvol-)?dt(.*)/;
        my @got      = rows_of("$command --dt $dt --constant " . ($rigid ? 'volume' : 'pressure'));
        my @expected = table("$stem-$_.csv");
        at_most 20,   "$name: E of $_", (end_errors(\@got, \@expected))[$first_row .. $#expected];
        at_most 2e-5, 'and the pressure', relative_errors('P', \@got, map { $_->{P} } @expected);
    }
}

sub check_forms {
    my ($device) = @_;
    for (['YAML', "'$own/forms.yaml'"], ['Chemkin', "'$own/forms.ck' --thermo '$own/forms-thermo.dat'"]) {
        my ($name, $react) = ("every form, $_->[0], $device", "react $_->[1] --device $device");
        check_rates $react, "$own/forms", $name;
        # Row 1 ignites from radicals that start far under the default atol. Cantera's E is 6400 there.
        check_ends $react, "$own/forms", "$name, from row 2", 1, qw(dt1e-4 constvol-dt1e-4);
        check_ends "$react --atol 1e-12", "$own/forms", "$name, atol 1e-12", 0, qw(dt1e-4 constvol-dt1e-4);
        for my $constant (qw(pressure volume)) {
            my @got = rows_of("$react --states '$own/forms-ignition-states.csv' --ignition --constant $constant");
            at_most 3e-4, "$name: delays at constant $constant",
                relative_errors('delay', \@got, map { $_->{$constant} } table("$own/forms-ignition-delays.csv"));
        }
    }
}

sub check_published {
    my ($device, $stem, $ending) = @_;
    my ($name, $react) = ("$stem.$ending, $device", "react '$kinetics/$stem.$ending' --device $device");
    check_rates $react, "$kinetics/$stem", $name;
    check_ends $react, "$kinetics/$stem", $name, 0, qw(dt1e-6 dt1e-4 constvol-dt1e-4);

    my %oxygen = (H2 => 0.5, CH4 => 2);
    my @delays = grep { $_->{mechanism} eq $stem } table("$kinetics/ignition-delays.csv");
    write_states map { +{ T => $_->{T0}, P => $_->{P}, $_->{fuel} => $_->{phi} / $oxygen{ $_->{fuel} }, O2 => 1, N2 => 3.76 } } @delays;
    at_most 3e-4, "$name: " . @delays . ' delays',
        relative_errors('delay', [rows_of("$react --states states.csv --moles --ignition")], map { $_->{delay} } @delays);
}

sub check_shipped {
    my ($device, $phase) = @_;
    my $name  = "$phase->{file}, $phase->{phase}, $device";
    my $react = "react '$cantera/$phase->{file}' --phase $phase->{phase} --device $device";
    if ($phase->{refusal}) {
        my ($status, undef, $err) = utility("$react --quiet");
        ok($status == 2 && $err =~ /:\d+: .*\Q$phase->{refusal}/, "$name is refused by name") or diag $err;
        return;
    }

    my $listing = json_of($react);
    my @species = map { $_->{name} } @{ $listing->{species} };
    is @species . " $listing->{reactions}", "$phase->{species} $phase->{reactions}", "$name: the counts";
    if (!$phase->{reactions}) {
        my %state = (T => 1500, P => 1e5, map { $_ => 1 / @species } @species);
        write_states \%state;
        at_most 1e-6, 'it stays as it is', end_errors([rows_of("$react --states states.csv --dt 1")], [\%state]);
        return;
    }

    my %rows;
    push @{ $rows{ delete $_->{row} } }, $_ for table("$own/cantera/" . $phase->{file} =~ s{.*/|\.yaml}{}gr . '.csv');
    write_states @{ $rows{state} };
    at_most 1e-10, 'its rates', rate_errors([rows_of("$react --states states.csv --rates")], @rows{qw(rates scale)});
    write_states @{ $rows{start} };
    at_most 20, 'E of its end', end_errors([rows_of("$react --states states.csv --dt 1e-4")], $rows{end});
}

for my $device (devices()) {
    check_forms $device;
  SKIP: {
        skip 'SVANTE_TEST_KINETICS names no folder with h2o2 and gri30', 1 unless $kinetics;
        check_published $device, split /\./ for qw(h2o2.yaml h2o2.ck gri30.yaml gri30.ck);
    }
  SKIP: {
        skip "SVANTE_TEST_CANTERA names no folder with Cantera's data", 1 unless $cantera;
        check_shipped $device, $_ for table("$own/cantera/phases.csv");
    }
}

done_testing;

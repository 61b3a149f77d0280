/* The survey of bulk.h: the sizes of the sources, and their sketch. */
#ifndef SVANTE_COULOMB_SURVEY_MATH_H
#define SVANTE_COULOMB_SURVEY_MATH_H

#include "coulomb/bulk.h"
#include "math/random.h"

/* Below this, a change is that of rounding. */
#define LEAST_CHARGE_CHANGE 1e-6

SHARED void merge_tallies(struct charge_tally *into,
                          const struct charge_tally *other)
{
    into->survey.sum += other->survey.sum;
    into->survey.charge_abs += other->survey.charge_abs;
    into->survey.charge_sq += other->survey.charge_sq;
    into->survey.dipole_abs += other->survey.dipole_abs;
    into->survey.dipole_sq += other->survey.dipole_sq;
    into->survey.sum_sq += other->survey.sum_sq;
    into->survey.largest = fmax(into->survey.largest, other->survey.largest);
    UNROLL
    for (int k = 0; k < SKETCH_TERMS; k++)
        into->sketch[k] += other->sketch[k];
}

SHARED void add_to_sketch(double sketch[SKETCH_TERMS], double value,
                          uint64_t signs)
{
    const double with_sign[2] = {value, -value};

    UNROLL
    for (int k = 0; k < SKETCH_TERMS; k++)
        sketch[k] += with_sign[signs >> k & 1];
}

SHARED void tally_charge(struct charge_tally *tally,
                         const struct survey_job *job, int64_t i)
{
    const double charge = job->charge ? job->charge[i] : 0.0;
    uint64_t state = (uint64_t)(job->id ? job->id[i] : i);
    uint64_t signs = random_bits(&state);
    struct charge_tally own = {{charge, fabs(charge), square(charge), 0.0, 0.0,
                                square(charge), fabs(charge), 0.0},
                               {0.0}};

    add_to_sketch(own.sketch, charge, signs);
    if (job->dipole) {
        for (int a = 0; a < 3; a++) {
            const double part = job->dipole_weight * job->dipole[3 * i + a];

            signs >>= SKETCH_TERMS;
            add_to_sketch(own.sketch, part, signs);
            own.survey.dipole_abs = hypot(own.survey.dipole_abs, part);
        }
        own.survey.dipole_sq = square(own.survey.dipole_abs);
        own.survey.sum_sq += own.survey.dipole_sq;
        job->size[i] = own.survey.largest =
            hypot(charge, own.survey.dipole_abs);
    }
    merge_tallies(tally, &own);
}

/* Returns how far the sketch is from the plan's. */
SHARED double publish_sketch(const struct charge_tally *tally,
                             const struct survey_job *job)
{
    const double norm = sqrt(tally->survey.sum_sq);
    double change_sq = 0.0;

    for (int k = 0; k < SKETCH_TERMS; k++) {
        const float term = norm > 0.0 ? (float)(tally->sketch[k] / norm) : 0;

        job->control->sketch.term[k] = term;
        change_sq += square(term - job->measured.term[k]) / SKETCH_TERMS;
    }
    return change_sq > square(LEAST_CHARGE_CHANGE) ? sqrt(change_sq) : 0.0;
}

SHARED void publish_survey(const struct charge_tally *tally,
                           const struct survey_job *job)
{
    struct charge_survey survey = tally->survey;
    struct bulk_control *control = job->control;
    int exponent = 0;
    const double fraction = frexp(survey.largest, &exponent);
    const double unit = ldexp(fraction == 0.5 ? 0.5 : 1.0, exponent);

    survey.sum /= unit;
    survey.charge_abs /= unit;
    survey.dipole_abs /= unit;
    survey.charge_sq = survey.charge_sq / unit / unit;
    survey.dipole_sq = survey.dipole_sq / unit / unit;
    survey.sum_sq = survey.sum_sq / unit / unit;
    survey.change = publish_sketch(tally, job);
    control->charges = survey;
    control->charge_unit = unit;
    control->per_charge = 1 / unit;
    control->per_rms_sq =
        survey.charge_sq > 0.0 ? (double)job->count / survey.charge_sq : 0.0;
    control->per_dipole_sq =
        survey.dipole_sq > 0.0 ? (double)job->count / survey.dipole_sq : 0.0;
}

#endif

/* The last step of bulk.h for one particle of a sum with dipoles. */
#ifndef SVANTE_COULOMB_BULK_DIPOLES_MATH_H
#define SVANTE_COULOMB_BULK_DIPOLES_MATH_H

#include "coulomb/bulk_math.h"
#include "dipolar/multipole.h"

/* Takes out what the scaled pairs of a source should not give it. Returns the
 * sum of those fields' squares. */
HOT double remove_multipoles(const struct bulk_job *job, int32_t index,
                             const struct multipole *own,
                             double sum[DIPOLE_ROWS], double *virial)
{
    const struct sorted *sources = &job->near.sources;
    const struct partners *partners = &job->near.partners;
    double field_sq = 0.0, d[3];

    for (int64_t k = partners->first[index]; k < partners->first[index + 1];
         k++) {
        const int32_t slot = sources->place[partners->partner[k].index];
        const struct multipole other = sorted_multipole(sources, slot);

        separate_partners(job, sorted_atom(sources, sources->place[index]),
                          sorted_atom(sources, slot), d);

        const struct radial radial =
            bare_radial(dot3(d, d) > 0.0 ? inverse_root(dot3(d, d)) : 0.0);

        field_sq += add_pair(-partners->partner[k].removed, &radial, d, own,
                             &other, sum, virial);
    }
    return field_sq;
}

/* Returns the waves' potential. */
HOT double add_far_rows(const struct bulk_job *job, int64_t slot,
                        struct atom64 atom, const struct multipole *own,
                        double sum[DIPOLE_ROWS], double *virial)
{
    double far[MESH_ROWS], bend[MESH_ROWS], field[3], force[3];

    load_rows(job->far, job->near.targets.wide, slot, far);
    load_rows(job->pull, job->near.targets.wide, slot, bend);
    UNROLL
    for (int a = 0; a < 3; a++) {
        const double pull = dot3(job->gradient[a], bend);

        field[a] = dot3(job->gradient[a], far);
        force[a] = own->charge * field[a] + pull;
        sum[a] += field[a];
        sum[PULL_ROW + a] += pull;
    }
    sum[POTENTIAL_ROW] +=
        far[MESH_VALUE] - job->spread * job->control->charges.sum;
    add_far_virial(job, atom, force, own->dipole, field, virial);
    return far[MESH_VALUE];
}

/* As field_noise, for the field and the force. The neighbour is as far off as a
 * charge or a dipole with that field could be. */
HOT void count_noise(const struct bulk_job *job, const struct multipole *own,
                     double near_sq, double far_potential, double *totals)
{
    const struct bulk_control *control = job->control;
    const double as_charge = rough_root((float)(near_sq * control->per_rms_sq)),
                 as_dipole = cbrtf((float)(near_sq * control->per_dipole_sq *
                                           square(job->dipole_weight)));
    const double per_distance_sq = as_charge > 0.0 && as_dipole > 0.0
                                       ? fmin(as_charge, as_dipole)
                                       : as_charge + as_dipole;
    const double charge_sq = square(own->charge),
                 dipole_sq = dot3(own->dipole, own->dipole);
    const double of_pairs =
                     (25 * square(job->position_error) * per_distance_sq +
                      square(2 * (job->near.targets.wide ? DBL_EPSILON
                                                         : FLT_EPSILON))) *
                     near_sq,
                 of_mesh = square(job->mesh_noise * far_potential);

    totals[TOTAL_FIELD_NOISE] += of_pairs + of_mesh;
    totals[TOTAL_NOISE] +=
        of_pairs * (charge_sq + 4 * dipole_sq * per_distance_sq) +
        of_mesh * (charge_sq + 4 * dipole_sq * square(job->per_spacing));
}

/* Fills in the rows of a target within the hull. */
HOT void join_halves(const struct bulk_job *job, int64_t slot,
                     struct atom64 atom, int32_t source,
                     const struct multipole *own, double sum[DIPOLE_ROWS],
                     double *totals)
{
    const struct near_job *near = &job->near;

    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        sum[row] = near_sum(near, row, slot);

    const double near_potential = sum[POTENTIAL_ROW];
    double near_sq = dot3(sum, sum), far_potential = 0.0;

    if (!job->direct) {
        totals[TOTAL_CROWD] +=
            (near->own ? square(atom.charge) : 1.0) * crowd_around(job, atom);
        far_potential =
            add_far_rows(job, slot, atom, own, sum, totals + TOTAL_VIRIAL);
    }
    if (near->partners.first && source >= 0)
        near_sq = fmax(near_sq, remove_multipoles(job, source, own, sum,
                                                  totals + TOTAL_VIRIAL));
    count_noise(job, own, near_sq, far_potential, totals);
    totals[TOTAL_POTENTIAL_NOISE] += potential_noise(
        job, near->targets.wide, near_sq, near_potential, far_potential);
}

/* Stores the field and the potential in result, and the force in pull. */
HOT void conclude_multipole(const struct bulk_job *job, int64_t slot,
                            double totals[DIPOLE_TOTALS])
{
    const struct near_job *near = &job->near;
    const bool wide = near->targets.wide;
    const struct atom64 atom = sorted_atom(&near->targets, slot);
    const int32_t index = near->targets.order[slot];
    const int32_t source = near->own             ? index
                           : near->target_source ? near->target_source[index]
                                                 : -1;
    struct multipole own = sorted_multipole(&near->targets, slot);
    double sum[2 * MESH_ROWS] = {0.0}, torque[3], *force = sum + PULL_ROW;

    if (is_stray(&job->lattice, atom)) {
        load_rows(job->far, wide, slot, sum);
        load_rows(job->pull, wide, slot, force);
        if (source >= 0)
            own = given_multipole(&job->given, &job->lattice, source);
    } else {
        join_halves(job, slot, atom, source, &own, sum, totals);
    }
    UNROLL
    for (int a = 0; a < 3; a++)
        force[a] += own.charge * sum[a];
    cross3(own.dipole, sum, torque);
    totals[TOTAL_FIELD_SQ] += dot3(sum, sum);
    totals[TOTAL_FORCE_SQ] += near->own ? dot3(force, force) : dot3(sum, sum);
    totals[TOTAL_TORQUE_SQ] += dot3(torque, torque);
    totals[TOTAL_ALIGNMENT] += dot3(own.dipole, sum);
    totals[TOTAL_ALIGNMENT_ABS] += fabs(dot3(own.dipole, sum));
    if (near->potentials) {
        count_potential(own.charge, sum[POTENTIAL_ROW], totals);
        add_cluster_virial(job, slot, totals + TOTAL_VIRIAL);
    }
    store_rows(job->result, wide, slot, sum);
    store_rows(job->pull, wide, slot, force);
}

#endif

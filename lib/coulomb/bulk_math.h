/* The steps of bulk.h for one particle. */
#ifndef SVANTE_COULOMB_BULK_MATH_H
#define SVANTE_COULOMB_BULK_MATH_H

#include "coulomb/bulk.h"

#include <string.h>

SHARED double per_cutoff(const struct bulk_job *job)
{
    return job->request.per_length ? job->per_cutoff * *job->request.per_length
                                   : job->per_cutoff;
}

SHARED double bulk_potential_unit(const struct bulk_job *job)
{
    return job->contract.prefactor * job->control->charge_unit *
           per_cutoff(job);
}

/* cos and sin of 2 pi z for |z| <= 1/2, to 1e-4: enough to correct an error. */
SHARED void rough_turn(float z, float *cosine, float *sine)
{
    const float a = (float)M_PI * z, s = a * a;
    const float half_sine =
        a * (1 - s * (1.0F / 6) * (1 - s * 0.05F * (1 - s * (1.0F / 43))));
    const float half_cosine =
        1 - s / 2 *
                (1 - s * (1.0F / 12) *
                         (1 - s * (1.0F / 30) * (1 - s * (1.0F / 57))));

    *sine = 2 * half_sine * half_cosine;
    *cosine = 1 - 2 * half_sine * half_sine;
}

/* On a mesh, a charge's potential on itself varies with its place in a cell. */
SHARED void remove_self_force(const struct bulk_job *job, struct atom64 atom,
                              double far[MESH_ROWS])
{
    const float charge = (float)atom.charge;
    float value = 0;

    UNROLL
    for (int i = 0; i < 3; i++) {
        const float first = (float)job->control->self[ECHOES * i] *
                            (job->order % 2 ? charge : -charge),
                    second = (float)job->control->self[ECHOES * i + 1] * charge;
        float cosine = 0, sine = 0;

        rough_turn(rough_cell_offset(top_of(atom.word[i]), job->points[i]),
                   &cosine, &sine);
        value += first * cosine + second * (1 - 2 * sine * sine);
        far[i] += (float)M_PI * sine * (first + 4 * second * cosine);
    }
    far[MESH_VALUE] -= value;
}

/* The targets are neither probes nor a sample. */
SHARED bool meets_itself(const struct bulk_job *job)
{
    return job->near.own || job->is_share;
}

/* As constants, these spare a GPU the registers for what it does not do. */
struct conclusion {
    bool wide, potentials, partners;
    bool in_order; /* result still has the atoms, in the caller's order */
};

SHARED struct conclusion conclusion_of(const struct bulk_job *job)
{
    const struct conclusion kind = {
        job->near.targets.wide != 0, job->request.potentials,
        job->near.partners.first && (job->near.own || job->near.target_source),
        false};

    return kind;
}

HOT struct atom64 source_atom(const struct bulk_job *job,
                              struct conclusion kind, int64_t index)
{
    const struct sorted *sources = &job->near.sources;

    return kind.in_order
               ? atom_at(job->result, kind.wide, index)
               : atom_at(sources->atoms, kind.wide, sources->place[index]);
}

/* The image that is scaled: for replicas, the one that they are counted from.
 */
HOT void separate_partners(const struct bulk_job *job, struct atom64 own,
                           struct atom64 other, double d[3])
{
    const double fraction[3] = {fraction_between(own.word[0], other.word[0]),
                                fraction_between(own.word[1], other.word[1]),
                                fraction_between(own.word[2], other.word[2])};

    if (job->direct)
        lattice_vector(&job->lattice, fraction, d);
    else
        nearest_image(&job->lattice, fraction, d);
}

/* Takes out what the scaled pairs of a source should not give it. Returns the
 * sum of those fields' squares. */
HOT double remove_partners(const struct bulk_job *job, int32_t index,
                           struct conclusion kind, double sum[NEAR_ROWS],
                           double *virial)
{
    const struct partners *partners = &job->near.partners;
    const struct atom64 own = source_atom(job, kind, index);
    double field_sq = 0.0;

    for (int64_t k = partners->first[index]; k < partners->first[index + 1];
         k++) {
        const struct partner partner = partners->partner[k];
        const struct atom64 other = source_atom(job, kind, partner.index);
        double d[3];

        separate_partners(job, own, other, d);

        const double u_sq = dot3(d, d), charge = partner.removed * other.charge;
        double potential = u_sq > 0.0 ? inverse_root(u_sq) : 0.0;
        double strength = potential * potential * potential;

        if (job->long_range)
            gaussian_part(job->sharpness, u_sq, &potential, &strength);
        UNROLL
        for (int a = 0; a < 3; a++)
            sum[a] -= charge * strength * d[a];
        sum[POTENTIAL_ROW] -= charge * potential;
        field_sq += square(charge * strength) * u_sq;
        if (kind.potentials)
            add_dyad(virial, -own.charge * charge * strength / 2, d);
    }
    return field_sq;
}

/* The atoms of a target's column within about half a cutoff of it. */
SHARED int32_t crowd_around(const struct bulk_job *job, struct atom64 atom)
{
    const struct sorted *sources = &job->near.sources;
    const int32_t layer = part_of(top_of(atom.word[2]), sources->bins[2]);
    const int32_t *start = sources->start + (bin_of(sources, atom) - layer);
    const int32_t low = layer - job->crowd_layers,
                  end = layer + job->crowd_layers + 1;

    return start[end < sources->bins[2] ? end : sources->bins[2]] -
           start[low > 0 ? low : 0];
}

/* The square of a target's rounding error in the field. A large field from the
 * pairs betrays a close neighbour, whose force turns on the last digits of the
 * positions; and the mesh differentiates a potential that may be large. */
SHARED double field_noise(const struct bulk_job *job, bool wide, double near_sq,
                          double far_potential)
{
    const double per_distance_sq =
        wide ? sqrt(near_sq * job->control->per_rms_sq)
             : rough_root((float)(near_sq * job->control->per_rms_sq));

    return (6 * square(job->position_error) * per_distance_sq +
            square(wide ? DBL_EPSILON : FLT_EPSILON)) *
               near_sq +
           square(job->mesh_noise * far_potential);
}

SHARED double potential_noise(const struct bulk_job *job, bool wide,
                              double near_sq, double near_potential,
                              double far_potential)
{
    return square(wide ? DBL_EPSILON : FLT_EPSILON) *
               (square(near_potential) + 4 * square(far_potential)) +
           square(job->position_error) * near_sq;
}

HOT void count_potential(double charge, double potential, double *totals)
{
    totals[TOTAL_POTENTIAL_SQ] += square(potential);
    totals[TOTAL_ENERGY] += charge * potential;
    totals[TOTAL_ENERGY_ABS] += fabs(charge * potential);
}

/* What the waves add to the virial besides that of their own strain. */
HOT void add_far_virial(const struct bulk_job *job, struct atom64 atom,
                        const double force[3], const double dipole[3],
                        const double field[3], double *virial)
{
    double arm[3];

    UNROLL
    for (int i = 0; i < 3; i++)
        arm[i] = (fraction_of(atom.word[i]) - job->hull_middle[i]) *
                 job->lattice.length[i];
    add_open_virial(virial, job->lattice.open, arm, force, dipole, field);
}

/* Adds to the pairs' sums what the waves give. */
HOT void add_far(const struct bulk_job *job, struct atom64 atom,
                 struct conclusion kind, double far[MESH_ROWS],
                 double sum[NEAR_ROWS], double *virial)
{
    const double none[3] = {0.0, 0.0, 0.0};
    double force[3];

    if (job->order > 0 && meets_itself(job))
        remove_self_force(job, atom, far);
    UNROLL
    for (int a = 0; a < 3; a++) {
        const double field = dot3(job->gradient[a], far);

        sum[a] += field;
        force[a] = atom.charge * field;
    }
    if (!kind.potentials)
        return;
    sum[POTENTIAL_ROW] +=
        far[MESH_VALUE] - job->spread * job->control->charges.sum -
        (job->long_range ? M_2_SQRTPI * job->sharpness * atom.charge : 0.0);
    if (job->lattice.open)
        add_far_virial(job, atom, force, none, none, virial);
}

HOT void add_cluster_virial(const struct bulk_job *job, int64_t slot,
                            double *virial)
{
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++)
        if (slot % CLUSTER == 0 && !job->long_range)
            virial[k] += job->near.virials[slot / CLUSTER * SYMMETRIC + k];
}

/* Gives the field and the potential in sum. A stray has both in far. */
HOT void conclude_atom(const struct bulk_job *job, int64_t slot,
                       struct atom64 atom, struct conclusion kind,
                       double *totals, double sum[NEAR_ROWS])
{
    const struct near_job *near = &job->near;
    const bool stray = is_stray(&job->lattice, atom);
    double far[MESH_ROWS];

    load_rows(job->far, kind.wide, slot, far);
    UNROLL
    for (int row = 0; row < NEAR_ROWS; row++)
        sum[row] = stray ? far[row]
                   : !job->long_range && (row < 3 || kind.potentials)
                       ? near_sum(near, row, slot)
                       : 0.0;
    if (stray && near->own)
        atom.charge = job->given.charge[near->targets.order[slot]] *
                      job->control->per_charge;

    const double weight = meets_itself(job) ? square(atom.charge) : 1.0;
    const double near_potential = sum[POTENTIAL_ROW];
    double near_sq = dot3(sum, sum);

    if (!stray) {
        totals[TOTAL_CROWD] += weight * crowd_around(job, atom);
        add_far(job, atom, kind, far, sum, totals + TOTAL_VIRIAL);
    }
    if (kind.partners && !stray) {
        const int32_t index = near->targets.order[slot];
        const double removed_sq =
            remove_partners(job, near->own ? index : near->target_source[index],
                            kind, sum, totals + TOTAL_VIRIAL);

        near_sq = removed_sq > near_sq ? removed_sq : near_sq;
    }
    totals[TOTAL_FIELD_SQ] += dot3(sum, sum);
    totals[TOTAL_FORCE_SQ] += weight * dot3(sum, sum);
    if (!stray)
        totals[TOTAL_NOISE] +=
            weight * field_noise(job, kind.wide, near_sq, far[MESH_VALUE]);
    if (kind.potentials) {
        totals[TOTAL_POTENTIAL_NOISE] += potential_noise(
            job, kind.wide, near_sq, near_potential, far[MESH_VALUE]);
        count_potential(atom.charge, sum[POTENTIAL_ROW], totals);
        add_cluster_virial(job, slot, totals + TOTAL_VIRIAL);
    }
}

HOT void conclude_slot(const struct bulk_job *job, int64_t slot,
                       struct conclusion kind, double *totals,
                       double sum[NEAR_ROWS])
{
    conclude_atom(job, slot, atom_at(job->near.targets.atoms, kind.wide, slot),
                  kind, totals, sum);
}

/* A driver's sum of the forces alone sets them, and reaches no verdict. */
SHARED bool is_unjudged(const struct bulk_job *job)
{
    return job->request.verdict && !job->request.potentials;
}

/* In the caller's order, fewer of the reads and writes are scattered. */
HOT void set_force(const struct bulk_job *job, int32_t i, bool wide,
                   bool partners)
{
    const struct conclusion kind = {wide, false, false, true};
    const int64_t slot = job->near.targets.place[i];
    const double unit =
        bulk_potential_unit(job) * per_cutoff(job) * job->given.charge[i];
    double unused[ALL_TOTALS] = {0.0}, sum[NEAR_ROWS];

    const struct atom64 atom = source_atom(job, kind, i);

    conclude_atom(job, slot, atom, kind, unused, sum);
    if (partners && !is_stray(&job->lattice, atom))
        (void)remove_partners(job, i, kind, sum, NULL);
    UNROLL
    for (int a = 0; a < 3; a++)
        job->request.add_to.force[3 * (int64_t)i + a] =
            unit * from_frame(job->lattice.axis, sum, a);
    if (!job->long_range)
        clear_near_sums(&job->near, slot);
}

/* Adds the force and the torque. */
SHARED void deliver_dipole(const struct bulk_job *job, int64_t i,
                           const double field_in_frame[3])
{
    const struct accumulators *to = &job->request.add_to;
    const struct delivery *delivery = &job->control->delivery;
    double force[MESH_ROWS], field[3], torque[3] = {0.0, 0.0, 0.0};

    load_rows(job->pull, job->near.targets.wide, job->near.targets.place[i],
              force);
    UNROLL
    for (int a = 0; a < 3; a++)
        field[a] = delivery->field_unit *
                   from_frame(job->lattice.axis, field_in_frame, a);
    if (to->torque)
        cross3(job->given.dipole + 3 * i, field, torque);
    UNROLL
    for (int a = 0; a < 3; a++) {
        if (to->force)
            to->force[3 * i + a] +=
                delivery->force_unit * from_frame(job->lattice.axis, force, a);
        if (to->torque)
            to->torque[3 * i + a] += torque[a];
    }
}

/* Adds the results of the caller's particle i, and with 0 those of the system,
 * if they have passed. In any case it clears the pairs' sums of slot i. */
SHARED void deliver_particle(const struct bulk_job *job, int64_t i)
{
    const struct accumulators *to = &job->request.add_to;
    const struct delivery *delivery = &job->control->delivery;
    double result[MESH_ROWS];

    load_rows(job->result, job->near.targets.wide, job->near.targets.place[i],
              result);
    if (job->is_share) {
        store_rows(job->far, job->near.targets.wide, i, result);
    } else if (delivery->passed) {
        add_field(to, i, job->lattice.axis, result, delivery->field_unit,
                  to->force && !job->pull ? job->given.charge[i] : 0.0);
        if (job->pull)
            deliver_dipole(job, i, result);
        if (to->potential)
            to->potential[i] +=
                delivery->potential_unit * result[POTENTIAL_ROW];
        if (i == 0)
            add_system_results(to, delivery->energy, delivery->virial);
    }
    if (!job->long_range)
        clear_near_sums(&job->near, i);
}

#endif

/* A mechanism's tables, and a reactor's memory, as the kernels have them.
 *
 * The variables are z = Y / W in kmol/kg, in the order of elimination, and then
 * the temperature. A round is one reaction for each member of a team. Its words
 * are stored member by member, so that a GPU's lanes read side by side. */
#ifndef SVANTE_KINETICS_LAYOUT_H
#define SVANTE_KINETICS_LAYOUT_H

#include "core/portable.h"
#include "mechanism/constants.h"

#define LN_2 0.6931471805599453
#define LOG2_E 1.4426950408889634
#define LOG10_2 0.3010299956639812

#define WORD_FIELDS 4

/* Indices into memory are stored times this, which makes them the byte offsets
 * of floats, and lets a CPU's addressing do the rest. */
#define INDEX_SCALE 4

union word {
    double number;
    uint64_t bits;
    uint16_t fields[WORD_FIELDS];
};

/* After the species come two that give all reactions of a round one shape: the
 * first stands for a missing partner, and the second turns a direction off. */
#define ONE_AFTER(species) (species)
#define ZERO_AFTER(species) ((species) + 1)

/* After the species' columns, the Jacobian has the temperature's and one for
 * the sum of z. That spares each row a dense part of rank one. */
#define MOLES_AFTER(species) ((species) + 1)

/* The words of a variable. A range of its thermodynamics is the temperature
 * above which that holds, and nine terms. Ranges, then atoms, follow these. */
enum {
    WORD_MASS,
    WORD_INVERSE_MASS,
    WORD_RANGES,
    RANGE_WORDS = 10
};

/* log2 k = scale + power ln T - barrier / T */
struct log_arrhenius {
    double scale, power, barrier;
};

/* Fcent = weight[0] 2^(-rate[0] T) + weight[1] 2^(-rate[1] T)
 *         + weight[2] 2^(-rate[2] / T)
 * for Troe. SRI has the same sum, and its own scale and power. */
struct centre {
    double weight[3], rate[3];
};

/* The words of a round, in turn:
 *   plain    two reactants and two products; then k, or a log_arrhenius
 *   wide     three reactants; three products; a log_arrhenius
 *   with a third body, also: the default efficiency, and for each four
 *            colliders their indices, then their excesses over that
 *   with falloff, also: a log_arrhenius of low over high, and a centre */
enum {
    PLAIN_SIDE = 2,
    WIDE_SIDE = 3,
    ARRHENIUS_WORDS = 3,
    CENTRE_WORDS = 6
};

/* A concentration's power in a rate, a collider's excess, or a scale. */
struct weighted {
    double weight;
    int64_t species;
};

struct pressure_level {
    double log_pressure;  /* log2, as all logarithms here but that of T */
    int32_t first, count; /* of its terms */
};

struct signed_arrhenius {
    struct log_arrhenius size;
    double sign;
};

/* The arguments of Chebyshev's polynomials are offset + scale x, for x = 1 / T
 * and for log2 P. The terms, of log2 k, follow this. */
struct chebyshev_head {
    double offset[2], scale[2];
    int32_t terms[2];
};

struct table_list {
    int32_t at, count;
};

/* Any reaction, on its own. Its slopes are, in turn, those by the temperature,
 * each forward factor and each reverse factor; then, if it is pressed, by the
 * total concentration and each collider. A round's are in the same order. */
struct general_reaction {
    struct log_arrhenius rate, ratio;
    struct centre centre;
    double sri_scale, sri_power, default_efficiency;
    int32_t form, sri, has_third_body, pressed;
    struct table_list forward, reverse, net, colliders;
    struct table_list scales; /* its results are stored once for each */
    struct table_list levels; /* or the head of a Chebyshev fit */
    int32_t progress_at, slopes_at, slope_stride, slope_count;
};

/* The plan has the numbers that are the same for all members, and that a GPU's
 * fastest kernel has compiled in: these for each wide round, then for each pass
 * of the sums. */
enum {
    ROUND_WORDS_BEFORE,
    ROUND_SLOPES_BEFORE,
    ROUND_COLLIDERS,
    ROUND_FIELDS
};

enum {
    PASS_START,
    PASS_PLUS,
    PASS_MINUS,
    PASS_FIELDS
};

/* Four complex ones, for the sparse algebra. */
#define SOLUTION_VECTORS 8

#define NARROW_AT_ONCE 8

/* See sums_math.h. */
struct sum_list {
    int32_t stream_at, plan_at, pieces_at;
    int32_t piece_passes, passes, indices;
};

/* The first of a reactor's reals. */
enum {
    SLOT_ZERO,
    SLOT_HELD,    /* P / R, or the density */
    SLOT_DENSITY, /* at the start */
    SLOT_ENERGY,
    SLOT_HEATING, /* the caller's source of energy or temperature */
    SLOT_THRESHOLD,
    FIXED_SLOTS
};

/* The columns after the variables'. The sources, the production rates and the
 * heat release follow these. */
enum {
    CELL_PRESSURE,
    CELL_ENERGY,
    CELL_HEATING,
    CELL_RISE,
    CELL_COLUMNS
};

/* Generated code takes it as a list of its numbers. */
struct reactor_layout {
    int32_t constant_volume, by_density, has_sources;
    int32_t observes; /* gives rates, and takes no steps */
    int32_t species, elements, ranges, nine_terms;

    /* Dearest first, and each count includes those before it. */
    int32_t falloff_rounds, third_body_rounds, wide_rounds, arrhenius_rounds,
        rounds;
    /* The first are in no round. The rest stand in for the rounds outside the
     * temperatures at which no product of those overflows. */
    int32_t general_reactions, reactions, coldest, hottest;

    /* In the tables. */
    int32_t plan_at;
    int32_t variables_at, wide_at, arrhenius_at, constant_at, general_at;
    struct sum_list rate_sums, slope_sums;
    int32_t row_starts_at, columns_at, row_stream_at;
    int32_t places_at, column_starts_at, diagonal_at, rows_at, top_starts_at,
        tops_at, targets_at;
    int32_t tail_order, tail_at; /* the second among the factors */

    /* In the model's memory. */
    int32_t reactants_at, products_at, gibbs_at, log_gibbs_at, progress_at,
        production_at, sources_at, solution_at;

    /* In the algebra's memory and the Jacobian's, as slopes. */
    int32_t gibbs_slopes_at, amounts_at, slopes_at, plain_slopes_at;
    int32_t energy_row_at, weights_at;
};

#endif

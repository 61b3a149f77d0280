/* Mixed precision has its plan unrolled, as lists of macros, which compile
 * faster than loops or templates. */
#include "kinetics/source.h"

#include "ode/source.h"

/* Results that are found before any is stored, since no load could move past a
 * store. */
#define ROUND_BLOCK 3
#define PASS_BLOCK 4

static void write_round(FILE *source, const struct reactor_layout *layout,
                        const int32_t *plan, int round)
{
    const int32_t *fields = plan + round * ROUND_FIELDS;

    if (round < layout->wide_rounds)
        (void)fprintf(source, " WIDE(%d, %d, %d, %d)", round,
                      fields[ROUND_WORDS_BEFORE], fields[ROUND_SLOPES_BEFORE],
                      fields[ROUND_COLLIDERS]);
    else
        (void)fprintf(source, " PLAIN(%d)", round);
}

static void write_rounds(FILE *source, const char *name, int count,
                         const struct reactor_layout *layout,
                         const int32_t *plan)
{
    (void)fprintf(source, "#define PLANNED_%s", name);
    for (int first = 0; first < count; first += ROUND_BLOCK) {
        const int end = (int)smaller(count, first + ROUND_BLOCK);

        for (int round = first; round < end; round++)
            write_round(source, layout, plan, round);
        for (int round = first; round < end; round++)
            (void)fprintf(source, " KEEP(%d)", round);
    }
    (void)fputc('\n', source);
}

/* In pairs, whose additions overlap. */
static void write_run(FILE *source, int first, int count)
{
    for (int k = 0; k < count; k++)
        (void)fprintf(source, "%s%sTERM(%d)%s", k ? "+" : "",
                      k % 2 == 0 && k + 1 < count ? "(" : "", first + k,
                      k % 2 ? ")" : "");
}

static void write_passes(FILE *source, const int32_t *plan, int from, int to,
                         bool pieces)
{
    for (int first = from; first < to; first += PASS_BLOCK) {
        const int end = (int)smaller(to, first + PASS_BLOCK);

        for (int pass = first; pass < end; pass++) {
            const int32_t *fields = plan + pass * PASS_FIELDS,
                          start = fields[PASS_START] + !pieces;

            (void)fprintf(source, " SUM(%d, ", pass);
            write_run(source, start, fields[PASS_PLUS]);
            (void)fputs(fields[PASS_MINUS] ? "-(" : "", source);
            write_run(source, start + fields[PASS_PLUS], fields[PASS_MINUS]);
            (void)fputs(fields[PASS_MINUS] ? "))" : ")", source);
        }
        for (int pass = first; pass < end; pass++)
            (void)fprintf(source, " %s(%d, %d)",
                          pieces          ? "PIECE"
                          : pass + 1 < to ? "WHOLE"
                                          : "LAST",
                          pass, plan[pass * PASS_FIELDS + PASS_START]);
    }
    (void)fputs(" team_sync();", source);
}

static void write_sums(FILE *source, const char *name, struct sum_list list,
                       const int32_t *plan)
{
    (void)fprintf(source, "#define PLANNED_%s", name);
    write_passes(source, plan + list.plan_at, 0, list.piece_passes, true);
    write_passes(source, plan + list.plan_at, list.piece_passes, list.passes,
                 false);
    (void)fputc('\n', source);
}

void write_reactor_source(FILE *source, const struct reactor_layout *layout,
                          const int32_t *tables, bool mixed)
{
    const int32_t *plan = tables + layout->plan_at;

    if (mixed) {
        (void)fputs("#define MIXED_PRECISION\n", source);
        write_rounds(source, "ROUNDS", layout->rounds, layout, plan);
        write_rounds(source, "WIDE_ROUNDS", layout->wide_rounds, layout, plan);
        write_sums(source, "rate_sums", layout->rate_sums, plan);
        write_sums(source, "slope_sums", layout->slope_sums, plan);
    }
    (void)fputs("#define REACTOR_LAYOUT ", source);
    write_numbers(source, layout, sizeof *layout);
    (void)fputs("\n#include \"kinetics/reactor.cuh\"\n", source);
}

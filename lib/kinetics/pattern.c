#include "kinetics/pattern.h"

#include <stdlib.h>

/* The table of an elimination has a number for each update. */
#define MOST_UPDATES 5e8

/* The border is always in the tail. A step has these solves. */
#define LEAST_TAIL 2
#define SOLVES 8

/* A square matrix of bits. */
struct bits {
    int order;
    size_t stride;
    uint64_t *words;
};

static svante_status make_bits(int order, struct bits *bits,
                               struct message *message)
{
    const size_t stride = (size_t)divide_up(order, 64);

    *bits = (struct bits){order, stride,
                          calloc((size_t)order * stride, sizeof(uint64_t))};
    return bits->words ? SVANTE_OK
                       : FAIL_HOST_MEMORY(message, (size_t)order * stride *
                                                       sizeof(uint64_t));
}

static uint64_t *row_of(const struct bits *bits, int64_t row)
{
    return bits->words + (size_t)row * bits->stride;
}

static bool has(const struct bits *bits, int64_t row, int64_t column)
{
    return row_of(bits, row)[column / 64] >> column % 64 & 1;
}

static void set(const struct bits *bits, int64_t row, int64_t column)
{
    row_of(bits, row)[column / 64] |= (uint64_t)1 << column % 64;
}

static void mark_reactions(const struct network *network,
                           const struct bits *bits)
{
    for (int c = 0; c < network->channel_count; c++) {
        const struct channel *channel = &network->channels[c];

        for (int k = 0; k < count_inputs(&channel->general); k++) {
            const int64_t input = input_of(network, &channel->general, k);

            for (int n = 0; input < network->mechanism->species_count &&
                            n < channel->net.count;
                 n++)
                set(bits, list_in(network, channel->net)[n].species, input);
        }
    }
}

/* The entries that are left in each row and column; -1 once it is taken. */
struct degrees {
    int64_t row, column;
};

static void eliminate_species(const struct bits *bits, struct degrees *degrees,
                              int pivot)
{
    uint64_t *top = row_of(bits, pivot);

    degrees[pivot].row = -1;
    top[pivot / 64] &= ~((uint64_t)1 << pivot % 64);
    for (int k = 0; k < bits->order; k++) {
        uint64_t *row = row_of(bits, k);

        degrees[k].column -= has(bits, pivot, k);
        if (degrees[k].row < 0 || !has(bits, k, pivot))
            continue;
        row[pivot / 64] &= ~((uint64_t)1 << pivot % 64);
        degrees[k].row--;
        for (size_t w = 0; w < bits->stride; w++) {
            for (uint64_t fill = top[w] & ~row[w]; fill; fill &= fill - 1) {
                degrees[k].row++;
                degrees[64 * w + (size_t)__builtin_ctzll(fill)].column++;
            }
            row[w] |= top[w];
        }
    }
}

static void choose_pivots(const struct bits *bits, struct degrees *degrees,
                          int32_t *order)
{
    for (int i = 0; i < bits->order; i++) {
        set(bits, i, i);
        for (int j = 0; j < bits->order; j++) {
            degrees[i].row += j != i && has(bits, i, j);
            degrees[j].column += j != i && has(bits, i, j);
        }
    }
    for (int place = 0; place < bits->order; place++) {
        int64_t least = INT64_MAX;

        for (int32_t k = 0; k < bits->order; k++)
            if (degrees[k].row >= 0 &&
                degrees[k].row * degrees[k].column < least) {
                least = degrees[k].row * degrees[k].column;
                order[place] = k;
            }
        eliminate_species(bits, degrees, order[place]);
    }
}

svante_status order_species(struct network *network, struct message *message)
{
    const int species = network->mechanism->species_count;
    struct bits bits;

    TRY(make_bits(species, &bits, message));

    struct degrees *degrees = calloc((size_t)species, sizeof *degrees);
    const svante_status status =
        degrees ? SVANTE_OK
                : FAIL_HOST_MEMORY(message, (size_t)species * sizeof *degrees);

    if (degrees) {
        mark_reactions(network, &bits);
        choose_pivots(&bits, degrees, network->order);
    }
    free(degrees);
    free(bits.words);
    return status;
}

int32_t place_among(const int32_t *list, int32_t first, int32_t end,
                    int64_t value)
{
    while (end - first > 1) {
        const int32_t middle = first + (end - first) / 2;

        *(list[middle] <= value ? &first : &end) = middle;
    }
    return first;
}

struct writer {
    const struct bits *bits;
    struct growing *tables;
    struct reactor_layout *layout;
    struct message *message;
    int lanes;
};

static int32_t *table_at(const struct writer *writer, int32_t at)
{
    return (int32_t *)writer->tables->data + at;
}

static svante_status put(const struct writer *writer, int32_t number)
{
    return growing_append(writer->tables, &number, sizeof number,
                          writer->message);
}

/* Of zeros, to be filled in. */
static svante_status begin(const struct writer *writer, int32_t *at, int count)
{
    TRY(begin_part(writer->tables, sizeof(uint64_t), at, writer->message));
    for (int k = 0; k < count; k++)
        TRY(put(writer, 0));
    return SVANTE_OK;
}

static svante_status write_rows(const struct writer *writer)
{
    struct reactor_layout *layout = writer->layout;
    const int rows = layout->species + 1;
    int32_t entries = FIRST_ENTRY;

    TRY(begin(writer, &layout->row_starts_at, rows + 1));
    TRY(begin(writer, &layout->columns_at, FIRST_ENTRY));
    for (int i = 0; i < rows; i++) {
        layout->energy_row_at = table_at(writer, layout->row_starts_at)[i] =
            entries;
        for (int32_t j = 0; j < writer->bits->order; j++)
            if (has(writer->bits, i, j)) {
                TRY(put(writer, j));
                entries++;
            }
    }
    table_at(writer, layout->row_starts_at)[rows] = entries;
    layout->weights_at = (int32_t)divide_up(entries, 4) * 4;
    return SVANTE_OK;
}

static void mark_fill(const struct bits *bits)
{
    for (int k = 0; k < bits->order; k++) {
        set(bits, k, k);
        set(bits, bits->order - 1, k);
        for (int i = k + 1; i < bits->order; i++)
            for (size_t w = (size_t)k / 64; w < bits->stride && has(bits, i, k);
                 w++)
                row_of(bits, i)[w] |=
                    row_of(bits, k)[w] &
                    (w == (size_t)k / 64 ? UINT64_MAX << k % 64 : UINT64_MAX);
    }
}

/* The order of the dense tail at which a step takes the least time. The costs
 * are rough counts of instructions, with a GPU's waits among them. */
static int32_t cheapest_tail(const struct bits *bits, int lanes)
{
    const double wait = lanes > 1 ? 100 : 20, update = lanes > 1 ? 25 : 6;
    double head = 0, least = INFINITY;
    int32_t best = 0;

    for (int k = 0; k + LEAST_TAIL <= bits->order; k++) {
        const int32_t order = bits->order - k;
        const double tail = order * ((double)divide_up(order, lanes) *
                                         (3.3 * order + 2.2 * SOLVES) +
                                     wait * (1 + SOLVES));
        int64_t under = 0, beside = 0;

        if (head + tail < least) {
            least = head + tail;
            best = order;
        }
        for (int other = k + 1; other < bits->order; other++) {
            under += has(bits, other, k);
            beside += has(bits, k, other);
        }
        head += update * (double)(beside * divide_up(under, lanes)) +
                SOLVES * (2 * wait + 8.0 * (double)(under + beside) / lanes);
    }
    return best;
}

static int head_order(const struct writer *writer)
{
    return writer->bits->order - writer->layout->tail_order;
}

static int32_t factor_place(const struct writer *writer, int row, int column)
{
    const struct reactor_layout *layout = writer->layout;
    const int32_t *starts = table_at(writer, layout->column_starts_at),
                  head = head_order(writer);

    if (row >= head && column >= head)
        return layout->tail_at + row - head +
               (column - head) * layout->tail_order;
    return place_among(table_at(writer, layout->rows_at), starts[column],
                       starts[column + 1], INDEX_SCALE * row);
}

static svante_status write_columns(const struct writer *writer,
                                   int32_t *factor_reals)
{
    struct reactor_layout *layout = writer->layout;
    const int order = writer->bits->order, head = head_order(writer);

    TRY(begin(writer, &layout->column_starts_at, order + 1));
    TRY(begin(writer, &layout->rows_at, 0));
    for (int j = 0; j < order; j++) {
        for (int32_t i = 0; i < (j < head ? order : head); i++)
            if (has(writer->bits, i, j)) {
                TRY(put(writer, INDEX_SCALE * i));
                layout->tail_at++;
            }
        table_at(writer, layout->column_starts_at)[j + 1] = layout->tail_at;
    }
    *factor_reals = layout->tail_at + layout->tail_order * layout->tail_order;
    TRY(begin(writer, &layout->diagonal_at, 0));
    for (int j = 0; j < order; j++)
        TRY(put(writer, factor_place(writer, j, j)));
    return SVANTE_OK;
}

static svante_status write_places(const struct writer *writer)
{
    struct reactor_layout *layout = writer->layout;
    int32_t entry = FIRST_ENTRY;

    TRY(begin(writer, &layout->places_at, FIRST_ENTRY));
    for (int i = 0; i <= layout->species; i++)
        for (; entry < table_at(writer, layout->row_starts_at)[i + 1]; entry++)
            TRY(put(writer,
                    factor_place(writer, i,
                                 table_at(writer, layout->columns_at)[entry])));
    for (int j = 0; j < layout->species; j++)
        TRY(put(writer, factor_place(writer, MOLES_AFTER(layout->species), j)));
    return SVANTE_OK;
}

/* For each pivot: the entries of its row, and what each of them updates. */
static svante_status write_elimination(const struct writer *writer)
{
    struct reactor_layout *layout = writer->layout;
    const int order = writer->bits->order;
    int32_t tops = 0;
    double updates = 0;

    TRY(begin(writer, &layout->top_starts_at, order + 1));
    TRY(begin(writer, &layout->tops_at, 0));
    for (int k = 0; k < head_order(writer); k++) {
        for (int j = k + 1; j < order; j++)
            if (has(writer->bits, k, j)) {
                TRY(put(writer, factor_place(writer, k, j)));
                tops++;
                updates += table_at(writer, layout->column_starts_at)[k + 1] -
                           table_at(writer, layout->diagonal_at)[k];
            }
        table_at(writer, layout->top_starts_at)[k + 1] = tops;
    }
    if (updates > MOST_UPDATES)
        return FAIL(writer->message, SVANTE_ERROR_UNSUPPORTED,
                    "the species are too densely linked: a factorisation takes "
                    "%.2g updates, and the limit is %.0g",
                    updates, MOST_UPDATES);
    TRY(begin(writer, &layout->targets_at, 0));
    for (int k = 0; k < head_order(writer); k++) {
        const int32_t first = table_at(writer, layout->diagonal_at)[k] + 1;
        const int32_t end = table_at(writer, layout->column_starts_at)[k + 1];

        for (int j = k + 1; j < order; j++)
            for (int32_t e = first; e < end && has(writer->bits, k, j); e++)
                TRY(put(writer,
                        INDEX_SCALE *
                            factor_place(writer,
                                         table_at(writer, layout->rows_at)[e] /
                                             INDEX_SCALE,
                                         j)));
    }
    return SVANTE_OK;
}

static svante_status write_pattern(const struct writer *writer,
                                   int32_t *factor_reals)
{
    const int species = writer->layout->species;

    for (int k = 0; k <= species; k++) {
        set(writer->bits, species, k);
        set(writer->bits, k, species);
        set(writer->bits, k, MOLES_AFTER(species));
    }
    TRY(write_rows(writer));
    if (!factor_reals)
        return SVANTE_OK;
    mark_fill(writer->bits);
    writer->layout->tail_order = cheapest_tail(writer->bits, writer->lanes);
    TRY(write_columns(writer, factor_reals));
    TRY(write_places(writer));
    return write_elimination(writer);
}

svante_status append_pattern(const struct network *network,
                             struct growing *tables, int lanes,
                             struct reactor_layout *layout,
                             int32_t *factor_reals, struct message *message)
{
    struct bits bits;

    TRY(make_bits(MOLES_AFTER(layout->species) + 1, &bits, message));
    mark_reactions(network, &bits);

    const svante_status status = write_pattern(
        &(struct writer){&bits, tables, layout, message, lanes}, factor_reals);

    free(bits.words);
    return status;
}

#include "ode/graph.h"

#include "math/random.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY 256
#define ID_MASK (MAX_TERMS - 1)
#define MAX_WHOLE_POWER 16

int operand_count(enum operation operation)
{
    static const int counts[] = {
#define X(name, operands, cost, value) operands,
        FOR_EACH_OPERATION(X)
#undef X
    };

    return operation < OP_CONSTANT ? counts[operation] : 0;
}

void graph_free(struct graph *graph)
{
    free(graph->terms);
    free(graph->table);
    *graph = (struct graph){0};
}

svante_status graph_check(const struct graph *graph, struct message *message)
{
    if (graph->status == SVANTE_ERROR_MEMORY)
        return FAIL_HOST_MEMORY(message, 2 * (size_t)graph->capacity *
                                             sizeof *graph->terms);
    if (graph->status != SVANTE_OK)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "the model needs more than %d operations", MAX_TERMS);
    return SVANTE_OK;
}

static uint64_t value_bits(const struct term *term)
{
    uint64_t bits = 0;

    memcpy(&bits, &term->value, sizeof bits);
    return bits;
}

static uint64_t hash_of(const struct term *term)
{
    uint64_t hash = value_bits(term) ^ term->operation;

    for (int k = 0; k < 3; k++)
        hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U +
               (uint32_t)term->operand[k];
    return random_bits(&hash);
}

/* An entry has some of the hash above its term's id. That spares a large graph
 * most of its misses of the cache. */
static int32_t tag_of(uint64_t hash)
{
    return (int32_t)(hash >> 33) & ~ID_MASK;
}

/* Where the term stands in the table, or would. */
static int32_t *entry_of(const struct graph *graph, const struct term *term,
                         uint64_t hash)
{
    const uint64_t mask = 2 * (uint64_t)graph->capacity - 1;

    for (uint64_t place = hash;; place++) {
        int32_t *entry = &graph->table[place & mask];

        if (*entry == NO_TERM)
            return entry;

        const struct term *other = &graph->terms[*entry & ID_MASK];

        if ((*entry & ~ID_MASK) == tag_of(hash) &&
            other->operation == term->operation &&
            value_bits(other) == value_bits(term) &&
            memcmp(other->operand, term->operand, sizeof term->operand) == 0)
            return entry;
    }
}

static svante_status grow(struct graph *graph)
{
    const size_t capacity =
        graph->capacity ? 2 * (size_t)graph->capacity : FIRST_CAPACITY;

    if (capacity > MAX_TERMS)
        return SVANTE_ERROR_UNSUPPORTED;

    struct term *terms = realloc(graph->terms, capacity * sizeof *terms);
    int32_t *table = terms ? malloc(2 * capacity * sizeof *table) : NULL;

    if (terms)
        graph->terms = terms;
    if (!table)
        return SVANTE_ERROR_MEMORY;
    free(graph->table);
    graph->table = memset(table, 0xff, 2 * capacity * sizeof *table);
    graph->capacity = (int32_t)capacity;
    for (term_id id = 0; id < graph->count; id++) {
        const uint64_t hash = hash_of(&terms[id]);

        *entry_of(graph, &terms[id], hash) = tag_of(hash) | id;
    }
    return SVANTE_OK;
}

static term_id intern(struct graph *graph, struct term term)
{
    const uint64_t hash = hash_of(&term);

    if (graph->status == SVANTE_OK && graph->count == graph->capacity &&
        (graph->count == 0 || *entry_of(graph, &term, hash) == NO_TERM))
        graph->status = grow(graph);
    if (graph->status != SVANTE_OK)
        return NO_TERM;

    int32_t *entry = entry_of(graph, &term, hash);

    if (*entry == NO_TERM) {
        graph->terms[graph->count] = term;
        *entry = tag_of(hash) | graph->count++;
    }
    return *entry & ID_MASK;
}

/* Last first, so that no other term has probed past an entry that goes. */
void graph_take_back(struct graph *graph, int32_t count)
{
    while (graph->count > count) {
        const struct term *last = &graph->terms[--graph->count];

        *entry_of(graph, last, hash_of(last)) = NO_TERM;
    }
    graph->status = SVANTE_OK;
}

term_id graph_constant(struct graph *graph, double value)
{
    return intern(
        graph,
        (struct term){OP_CONSTANT, {NO_TERM, NO_TERM, NO_TERM}, value, 0});
}

term_id graph_input(struct graph *graph, enum operation kind, int index)
{
    const unsigned depends = kind == OP_TIME       ? ON_TIME
                             : kind == OP_VARIABLE ? ON_STATE
                                                   : ON_PARAMETERS;

    return intern(
        graph,
        (struct term){kind, {NO_TERM, NO_TERM, NO_TERM}, index, depends});
}

bool graph_is_constant(const struct graph *graph, term_id term, double *value)
{
    if (term == NO_TERM || graph->terms[term].operation != OP_CONSTANT)
        return false;
    *value = graph->terms[term].value;
    return true;
}

static bool equals(const struct graph *graph, term_id term, double number)
{
    double value = 0.0;

    return graph_is_constant(graph, term, &value) && value == number;
}

static term_id apply(struct graph *graph, enum operation operation, term_id a,
                     term_id b, term_id c)
{
    struct term term = {operation, {a, b, c}, 0.0, 0};
    double value[3] = {0};

    for (int k = 0; k < 3 && k < operand_count(operation); k++) {
        if (term.operand[k] == NO_TERM)
            return NO_TERM;
        term.depends |= graph->terms[term.operand[k]].depends;
        value[k] = graph->terms[term.operand[k]].value;
    }
    if (term.depends)
        return intern(graph, term);
    return graph_constant(graph, operate((int)operation, UINT64_MAX, value[0],
                                         value[1], value[2]));
}

term_id graph_unary(struct graph *graph, enum operation operation, term_id a)
{
    if (operation == OP_NEGATE && a != NO_TERM &&
        graph->terms[a].operation == OP_NEGATE)
        return graph->terms[a].operand[0];
    return apply(graph, operation, a, NO_TERM, NO_TERM);
}

static term_id product(struct graph *graph, term_id a, term_id b)
{
    if (equals(graph, a, 1.0) || equals(graph, b, 1.0))
        return equals(graph, a, 1.0) ? b : a;
    return apply(graph, OP_MULTIPLY, a < b ? a : b, a < b ? b : a, NO_TERM);
}

static term_id power(struct graph *graph, term_id base, term_id exponent)
{
    double n = 0.0;

    if (!graph_is_constant(graph, exponent, &n) || 2 * n != floor(2 * n) ||
        fabs(n) > MAX_WHOLE_POWER || base == NO_TERM)
        return apply(graph, OP_POWER, base, exponent, NO_TERM);

    const term_id one = graph_constant(graph, 1.0);
    term_id result = n == floor(n) ? one : graph_unary(graph, OP_SQRT, base);

    for (int bits = (int)fabs(n); bits > 0; bits /= 2) {
        if (bits % 2)
            result = product(graph, result, base);
        if (bits > 1)
            base = product(graph, base, base);
    }
    return n < 0 ? apply(graph, OP_DIVIDE, one, result, NO_TERM) : result;
}

term_id graph_binary(struct graph *graph, enum operation operation, term_id a,
                     term_id b)
{
    if (operation == OP_POWER)
        return power(graph, a, b);
    if (operation == OP_MULTIPLY)
        return product(graph, a, b);
    if (operation == OP_ADD && equals(graph, a, 0.0))
        return b;
    if (((operation == OP_ADD || operation == OP_SUBTRACT) &&
         equals(graph, b, 0.0)) ||
        (operation == OP_DIVIDE && equals(graph, b, 1.0)))
        return a;
    if (operation == OP_ADD && b < a)
        return apply(graph, operation, b, a, NO_TERM);
    return apply(graph, operation, a, b, NO_TERM);
}

term_id graph_select(struct graph *graph, term_id condition, term_id then,
                     term_id otherwise)
{
    double truth = 0.0;

    if (then != NO_TERM && otherwise != NO_TERM &&
        graph_is_constant(graph, condition, &truth) && !isnan(truth))
        return truth == 0.0 ? otherwise : then;
    return apply(graph, OP_SELECT, condition, then, otherwise);
}

double operation_value(const struct term *term, const double *values)
{
    double of[3] = {0};

    for (int k = 0; k < 3 && term->operand[k] != NO_TERM; k++)
        of[k] = values[term->operand[k]];
    return operate((int)term->operation, UINT64_MAX, of[0], of[1], of[2]);
}

void graph_mark_operands(const struct graph *graph, bool *marks)
{
    for (term_id id = graph->count - 1; id >= 0; id--)
        for (int k = 0; marks[id] && k < 3; k++)
            if (graph->terms[id].operand[k] != NO_TERM)
                marks[graph->terms[id].operand[k]] = true;
}

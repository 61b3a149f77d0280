#include "ode/program.h"

#include <stdlib.h>
#include <string.h>

#define NO_SLOT (-1)
#define NEVER INT32_MAX

_Static_assert(OP_CONSTANT <= 31, "the operations have to fit their mask");

/* A term as the instruction that computes it. */
struct task {
    term_id term, operand[3];
    int32_t operation, level, round;
};

struct compiler {
    const struct graph *graph;
    const struct program_request *request;
    struct growing *tables;
    struct program_layout *layout;
    struct message *message;
    term_id one, minus_one, minus_zero;

    /* For each term. */
    bool *needed;
    int32_t *slot, *level, *last_round;

    struct task *tasks;
    int32_t *free_slots;
    int32_t task_count, free_count, next_slot;
};

static int32_t table_end(const struct compiler *compiler)
{
    return (int32_t)(compiler->tables->used / sizeof(int32_t));
}

static bool is_fixed(const struct compiler *compiler, term_id term)
{
    return compiler->slot[term] != NO_SLOT &&
           compiler->slot[term] < compiler->layout->first_temporary;
}

static void keep(struct compiler *compiler, term_id id)
{
    if (id != NO_TERM && compiler->slot[id] == NO_SLOT &&
        compiler->graph->terms[id].depends == ON_PARAMETERS)
        compiler->slot[id] = compiler->next_slot++;
}

static svante_status place_inputs(struct compiler *compiler)
{
    const struct program_request *request = compiler->request;
    struct program_layout *layout = compiler->layout;
    int32_t *place = compiler->level;

    for (int k = 0; k < request->variables; k++)
        place[request->order[k]] = FIRST_VARIABLE_SLOT + k;
    layout->first_constant = compiler->next_slot =
        FIRST_VARIABLE_SLOT + request->variables + request->parameters;
    layout->constants_at = table_end(compiler);
    for (term_id id = 0; id < compiler->graph->count; id++) {
        const struct term *term = &compiler->graph->terms[id];
        uint64_t bits = 0;

        compiler->slot[id] = NO_SLOT;
        if (term->operation == OP_TIME)
            compiler->slot[id] = TIME_SLOT;
        if (term->operation == OP_VARIABLE)
            compiler->slot[id] = place[(int)term->value];
        if (term->operation == OP_PARAMETER)
            compiler->slot[id] =
                FIRST_VARIABLE_SLOT + request->variables + (int)term->value;
        if (term->operation != OP_CONSTANT || !compiler->needed[id])
            continue;
        memcpy(&bits, &term->value, sizeof bits);
        compiler->slot[id] = compiler->next_slot++;
        layout->constants++;
        TRY(growing_append(compiler->tables,
                           (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)},
                           sizeof bits, compiler->message));
    }
    return SVANTE_OK;
}

/* Gives slots to the inputs, the constants and what the first program keeps. */
static svante_status place_fixed(struct compiler *compiler)
{
    const struct program_request *request = compiler->request;
    const struct graph *graph = compiler->graph;

    for (int program = 0; program < PROGRAMS; program++)
        for (int k = 0; k < request->output_count[program]; k++)
            compiler->needed[request->outputs[program][k]] = true;
    compiler->needed[compiler->one] = compiler->needed[compiler->minus_one] =
        compiler->needed[compiler->minus_zero] = true;
    graph_mark_operands(graph, compiler->needed);
    TRY(place_inputs(compiler));
    for (term_id id = 0; id < graph->count; id++)
        if (compiler->needed[id] && graph->terms[id].depends != ON_PARAMETERS)
            for (int k = 0; k < 3; k++)
                keep(compiler, graph->terms[id].operand[k]);
    for (int program = 0; program < PROGRAMS; program++)
        for (int k = 0; k < request->output_count[program]; k++)
            keep(compiler, request->outputs[program][k]);
    compiler->layout->slots = compiler->layout->first_temporary =
        compiler->next_slot;
    return SVANTE_OK;
}

/* Sums, products and negation are all exact as a b + c. So they share rounds,
 * and an interpreter seldom changes its branch. */
static struct task task_for(const struct compiler *compiler, term_id id)
{
    const struct term *term = &compiler->graph->terms[id];
    const term_id a = term->operand[0], b = term->operand[1],
                  c = term->operand[2];
    const term_id one = compiler->one, zero = compiler->minus_zero;

    switch (term->operation) {
    case OP_ADD:
        return (struct task){id, {a, one, b}, OP_MULTIPLY_ADD, 0, 0};
    case OP_SUBTRACT:
        return (struct task){
            id, {b, compiler->minus_one, a}, OP_MULTIPLY_ADD, 0, 0};
    case OP_MULTIPLY:
        return (struct task){id, {a, b, zero}, OP_MULTIPLY_ADD, 0, 0};
    case OP_NEGATE:
        return (struct task){
            id, {a, compiler->minus_one, zero}, OP_MULTIPLY_ADD, 0, 0};
    default:
        return (struct task){
            id,
            {a, b == NO_TERM ? one : b, c == NO_TERM ? one : c},
            (int32_t)term->operation,
            0,
            0};
    }
}

static bool computes(const struct compiler *compiler, enum program program,
                     term_id id)
{
    return compiler->graph->terms[id].operation < OP_CONSTANT &&
           (program == PROGRAM_LOAD || !is_fixed(compiler, id));
}

static void list_tasks(struct compiler *compiler, enum program program)
{
    const struct graph *graph = compiler->graph;

    for (term_id id = 0; id < graph->count; id++) {
        compiler->needed[id] =
            program == PROGRAM_LOAD && is_fixed(compiler, id);
        compiler->level[id] = compiler->last_round[id] = 0;
    }
    for (int k = 0; k < compiler->request->output_count[program]; k++) {
        compiler->needed[compiler->request->outputs[program][k]] = true;
        compiler->last_round[compiler->request->outputs[program][k]] = NEVER;
    }
    for (term_id id = graph->count - 1; id >= 0; id--) {
        compiler->needed[id] =
            compiler->needed[id] && computes(compiler, program, id);
        for (int k = 0; k < 3 && compiler->needed[id]; k++)
            if (graph->terms[id].operand[k] != NO_TERM)
                compiler->needed[graph->terms[id].operand[k]] = true;
    }
    compiler->task_count = 0;
    for (term_id id = 0; id < graph->count; id++)
        if (compiler->needed[id]) {
            struct task task = task_for(compiler, id);

            for (int k = 0; k < 3; k++)
                task.level = (int32_t)larger(
                    task.level, compiler->level[task.operand[k]] + 1);
            compiler->level[id] = task.level;
            compiler->tasks[compiler->task_count++] = task;
        }
}

static int by_level(const void *first, const void *second)
{
    const struct task *a = first, *b = second;

    if (a->level != b->level)
        return a->level - b->level;
    return a->operation != b->operation ? a->operation - b->operation
                                        : a->term - b->term;
}

/* Each task comes as early as it can. Returns the number of rounds. */
static int32_t form_rounds(struct compiler *compiler)
{
    struct task *tasks = compiler->tasks;
    int32_t rounds = 0, filled = 0;

    if (compiler->request->lanes > 1)
        qsort(tasks, (size_t)compiler->task_count, sizeof *tasks, by_level);
    for (int32_t t = 0; t < compiler->task_count; t++, filled++) {
        if (t == 0 || filled == compiler->request->lanes ||
            tasks[t].level != tasks[t - 1].level ||
            tasks[t].operation != tasks[t - 1].operation) {
            rounds++;
            filled = 0;
        }
        tasks[t].round = rounds;
        for (int k = 0; k < 3; k++)
            if (compiler->last_round[tasks[t].operand[k]] != NEVER)
                compiler->last_round[tasks[t].operand[k]] = rounds;
    }
    return rounds;
}

static struct instruction instruction_for(struct compiler *compiler,
                                          const struct task *task)
{
    int32_t *slot = compiler->slot;

    if (!is_fixed(compiler, task->term))
        slot[task->term] = compiler->free_count > 0
                               ? compiler->free_slots[--compiler->free_count]
                               : compiler->next_slot++;
    compiler->layout->slots =
        (int32_t)larger(compiler->layout->slots, compiler->next_slot);
    compiler->layout->operations |= 1 << task->operation;
    return (struct instruction){slot[task->term] << OPERATION_BITS |
                                    task->operation,
                                {slot[task->operand[0]], slot[task->operand[1]],
                                 slot[task->operand[2]]}};
}

/* Only after the whole round, whose other lanes may still read the slots. */
static void release_operands(struct compiler *compiler, const struct task *task)
{
    for (int k = 0; k < 3; k++) {
        const term_id operand = task->operand[k];

        if (compiler->last_round[operand] == task->round &&
            !is_fixed(compiler, operand)) {
            compiler->free_slots[compiler->free_count++] =
                compiler->slot[operand];
            compiler->last_round[operand] = NEVER;
        }
    }
}

static svante_status write_program(struct compiler *compiler,
                                   enum program program, double *work)
{
    static const double costs[] = {
#define X(name, operands, cost, value) cost,
        FOR_EACH_OPERATION(X)
#undef X
    };
    struct program_layout *layout = compiler->layout;
    const struct task *task = compiler->tasks;

    list_tasks(compiler, program);
    layout->code_at[program] = table_end(compiler);
    layout->rounds[program] = form_rounds(compiler);
    compiler->next_slot = layout->first_temporary;
    compiler->free_count = 0;
    *work = 0.0;
    for (const struct task *end = task + compiler->task_count; task < end;) {
        const struct task *const first = task;

        for (int lane = 0; lane < compiler->request->lanes; lane++) {
            struct instruction next = {first->operation, {0}};

            if (task < end && task->round == first->round) {
                *work += costs[task->operation];
                next = instruction_for(compiler, task++);
            }
            TRY(growing_append(compiler->tables, &next, sizeof next,
                               compiler->message));
        }
        for (const struct task *done = first; done < task; done++)
            release_operands(compiler, done);
    }
    for (int k = 0; k < layout->outputs[program]; k++)
        ((int32_t *)compiler->tables->data)[layout->outputs_at[program] + k] =
            compiler->slot[compiler->request->outputs[program][k]];
    return SVANTE_OK;
}

static svante_status write_programs(struct compiler *compiler, double *work)
{
    const struct program_request *request = compiler->request;
    const int32_t zero = 0;

    TRY(place_fixed(compiler));
    for (int program = 0; program < PROGRAMS; program++) {
        compiler->layout->outputs_at[program] = table_end(compiler);
        compiler->layout->outputs[program] = request->output_count[program];
        for (int k = 0; k < request->output_count[program]; k++)
            TRY(growing_append(compiler->tables, &zero, sizeof zero,
                               compiler->message));
    }
    while (compiler->tables->used % sizeof(struct instruction))
        TRY(growing_append(compiler->tables, &zero, sizeof zero,
                           compiler->message));
    for (enum program program = 0; program < PROGRAMS; program++)
        TRY(write_program(compiler, program, &work[program]));
    return SVANTE_OK;
}

svante_status compile_programs(struct graph *graph,
                               const struct program_request *request,
                               struct growing *tables,
                               struct program_layout *layout, double *work,
                               struct message *message)
{
    struct compiler compiler = {.graph = graph,
                                .request = request,
                                .tables = tables,
                                .layout = layout,
                                .message = message};

    compiler.one = graph_constant(graph, 1.0);
    compiler.minus_one = graph_constant(graph, -1.0);
    compiler.minus_zero = graph_constant(graph, -0.0);

    const svante_status grown = graph_check(graph, message);

    graph_take_back(graph, graph->count);
    TRY(grown);

    const size_t count = (size_t)larger(graph->count, request->variables);
    const size_t bytes =
        count * (sizeof(struct task) + 4 * sizeof(int32_t) + sizeof(bool));

    compiler.tasks = calloc(1, bytes);
    if (!compiler.tasks)
        return FAIL_HOST_MEMORY(message, bytes);
    compiler.slot = (int32_t *)(compiler.tasks + count);
    compiler.level = compiler.slot + count;
    compiler.last_round = compiler.level + count;
    compiler.free_slots = compiler.last_round + count;
    compiler.needed = (bool *)(compiler.free_slots + count);
    *layout = (struct program_layout){0};

    const svante_status status = write_programs(&compiler, work);

    free(compiler.tasks);
    return status;
}

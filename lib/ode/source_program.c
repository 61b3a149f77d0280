/* A model from text as CUDA. A thread gets its programs as straight code; a
 * group interprets them, since its members need different operands at once. */
#include "ode/program_layout.h"
#include "ode/source.h"

#include <stdlib.h>
#include <string.h>

/* Rates that cost more are called, not copied into each stage. */
#define MAX_INLINED_WORK 300

struct writer {
    FILE *source;
    const struct program_layout *layout;
    const int32_t *tables;
    int32_t
        *origin; /* for each slot, the instruction that last set it, or -1 */
};

static void write_operand(const struct writer *writer, int32_t slot)
{
    const int32_t constant = slot - writer->layout->first_constant;

    if (writer->origin[slot] >= 0)
        (void)fprintf(writer->source, "v%" PRId32, writer->origin[slot]);
    else if (constant >= 0 && constant < writer->layout->constants)
        (void)fprintf(writer->source, "__longlong_as_double(0x%" PRIx64 ")",
                      constant_bits(writer->layout, writer->tables, constant));
    else
        (void)fprintf(writer->source, "slot[%" PRId32 "]", slot);
}

static void write_store(const struct writer *writer, int32_t slot)
{
    if (writer->origin[slot] >= 0)
        (void)fprintf(writer->source, "slot[%" PRId32 "] = v%" PRId32 ";\n",
                      slot, writer->origin[slot]);
}

static void write_function(const struct writer *writer, int program,
                           bool inlined)
{
    static const char *const names[] = {
#define X(name, operands, cost, value) #name,
        FOR_EACH_OPERATION(X)
#undef X
    };
    const struct program_layout *layout = writer->layout;
    const struct instruction *code =
        (const struct instruction *)(writer->tables + layout->code_at[program]);

    memset(writer->origin, 0xff,
           (size_t)layout->slots * sizeof *writer->origin);
    (void)fprintf(writer->source, "%s void program_%d(real *slot) {\n",
                  inlined ? "HOT" : "static __noinline__ __device__", program);
    for (int32_t k = 0; k < layout->rounds[program]; k++) {
        (void)fprintf(writer->source, "const real v%" PRId32 " = operate_%s(",
                      k, names[operation_of(code[k])]);
        for (int o = 0; o < 3; o++) {
            write_operand(writer, code[k].operand[o]);
            (void)fputs(o < 2 ? ", " : ");\n", writer->source);
        }
        writer->origin[result_of(code[k])] = k;
    }
    for (int32_t slot = 0; slot < layout->first_temporary; slot++)
        write_store(writer, slot);
    for (int32_t k = 0; k < layout->outputs[program]; k++)
        write_store(writer, writer->tables[layout->outputs_at[program] + k]);
    (void)fputs("}\n", writer->source);
}

static svante_status write_for_thread(FILE *source, const struct ode_code *code,
                                      struct message *message)
{
    const struct program_layout *layout = code->description;
    const size_t bytes = (size_t)layout->slots * sizeof(int32_t);
    const struct writer writer = {
        source, layout, (const int32_t *)code->tables.data, malloc(bytes)};

    if (!writer.origin)
        return FAIL_HOST_MEMORY(message, bytes);
    /* Compiled in, the tables turn indices into the names of registers. */
    (void)fputs("#include \"ode/program_math.h\"\n"
                "#define MODEL_TABLES(job) known_tables\n"
                "static __device__ const int32_t known_tables[] = ",
                source);
    write_numbers(source, writer.tables,
                  (size_t)layout->code_at[0] * sizeof(int32_t));
    (void)fputs(";\n", source);
    for (int program = 0; program < PROGRAMS; program++)
        write_function(&writer, program,
                       program != PROGRAM_RATES ||
                           code->rates_work <= MAX_INLINED_WORK);
    (void)fputs(
        "HOT void run_program(team *own, enum program program, mask) {\n",
        source);
    for (int program = 0; program < PROGRAMS; program++)
        (void)fprintf(source,
                      "if (program == %d) program_%d(own->model_memory);\n",
                      program, program);
    (void)fputs("}\n", source);
    free(writer.origin);
    return SVANTE_OK;
}

svante_status write_program_source(FILE *source, const struct ode_code *code,
                                   int lanes, struct message *message)
{
    (void)fputs("#define MODEL(team, function) program_##function\n"
                "#define MODEL_DESCRIPTION(name) const program_layout name = "
                "PROGRAM_LAYOUT\n"
                "#define PROGRAM_LAYOUT ",
                source);
    write_numbers(source, code->description, sizeof(struct program_layout));
    (void)fputc('\n', source);
    if (lanes == 1)
        return write_for_thread(source, code, message);
    (void)fputs("#define MODEL_TABLES(job) (job).tables\n"
                "#include \"ode/program_group.cuh\"\n",
                source);
    return SVANTE_OK;
}

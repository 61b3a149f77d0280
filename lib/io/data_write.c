/* Writes a data file that LAMMPS reads. */
#include "core/number.h"
#include "io/data.h"
#include "io/upright.h"

static const char *const section_names[DATA_KINDS] = {"Pair", "Bond", "Angle",
                                                      "Dihedral"};

struct box {
    struct upright cell;
    double low[3];
    unsigned periodic;
};

static void write_numbers(FILE *stream, const double *values, int count)
{
    for (int k = 0; k < count; k++)
        (void)fprintf(stream, " %s", format_real(values[k]).text);
}

static void turn(const struct box *box, const double vector[3],
                 double turned[3])
{
    for (int k = 0; k < 3; k++)
        turned[k] = dot3(box->cell.axis[k], vector);
}

/* An open axis gets room to spare around the atoms. */
static void enclose_atoms(const struct data_file *data, int i, struct box *box)
{
    double low = box->low[i], high = low + box->cell.vector[i][i];

    for (int64_t n = 0; n < data->count[DATA_ATOMS]; n++) {
        low = fmin(low, data->atoms[n].position[i] - 1);
        high = fmax(high, data->atoms[n].position[i] + 1);
    }
    box->low[i] = low;
    for (int k = 0; k < 3; k++)
        box->cell.vector[i][k] = k == i ? high - low : 0.0;
}

/* LAMMPS wants no tilt of more than half a length. */
static struct box box_of(const struct data_file *data, unsigned periodic)
{
    struct box box = {.cell = upright_of(data->lattice, periodic),
                      .periodic = periodic};
    double(*vector)[3] = box.cell.vector;

    turn(&box, data->origin, box.low);
    for (int i = 0; i < 3; i++) {
        if (!(periodic >> i & 1))
            enclose_atoms(data, i, &box);
        for (int j = i - 1; j >= 0; j--) {
            const double times = rint(vector[i][j] / vector[j][j]);

            for (int k = 0; k <= j; k++)
                vector[i][k] -= times * vector[j][k];
        }
    }
    return box;
}

static void write_header(FILE *stream, const struct data_file *data,
                         const struct box *box)
{
    const double tilts[3] = {box->cell.vector[1][0], box->cell.vector[2][0],
                             box->cell.vector[2][1]};

    for (int kind = 0; kind < DATA_KINDS; kind++)
        if (data->count[kind] > 0 || kind == DATA_ATOMS)
            (void)fprintf(stream, "%" PRId64 " %ss\n%" PRId64 " %s types\n",
                          data->count[kind], data_kind_names[kind],
                          data->type_count[kind], data_kind_names[kind]);
    (void)fputc('\n', stream);
    for (int i = 0; i < 3; i++)
        (void)fprintf(stream, "%s %s %clo %chi\n",
                      format_real(box->low[i]).text,
                      format_real(box->low[i] + box->cell.vector[i][i]).text,
                      'x' + i, 'x' + i);
    if (vector_length(tilts) > 0.0)
        (void)fprintf(stream, "%s %s %s xy xz yz\n", format_real(tilts[0]).text,
                      format_real(tilts[1]).text, format_real(tilts[2]).text);
    (void)fputs("\nMasses\n\n", stream);
    for (int64_t type = 1; type <= data->type_count[DATA_ATOMS]; type++) {
        const struct data_type *of = data->types[DATA_ATOMS] + type;

        (void)fprintf(stream, "%" PRId64 " %s%s%s\n", type,
                      format_real(of->mass).text, *of->label ? " # " : "",
                      of->label);
    }
}

static void write_table(FILE *stream, const struct data_file *data,
                        enum data_kind kind)
{
    const struct data_table *table = data->tables + kind;
    const struct data_row *rows = (const struct data_row *)table->rows.data;
    const int64_t count = (int64_t)(table->rows.used / sizeof *rows);
    const bool by_pair = count > data->type_count[kind];

    if (count == 0 || data->count[kind] == 0)
        return;
    (void)fprintf(stream, "\n%s%s Coeffs # %s\n\n", section_names[kind],
                  by_pair ? "IJ" : "", table->style);
    for (const struct data_row *row = rows; row < rows + count; row++) {
        (void)fprintf(stream, "%" PRId64, row->type[0]);
        if (by_pair)
            (void)fprintf(stream, " %" PRId64, row->type[1]);
        write_numbers(stream, row->value, row->count);
        (void)fputc('\n', stream);
    }
}

static void write_atom(FILE *stream, const struct data_file *data,
                       const struct box *box, const struct data_atom *atom)
{
    const double(*vector)[3] = box->cell.vector;
    double position[3], rest[3], image[3] = {0.0, 0.0, 0.0};

    turn(box, atom->position, position);
    for (int k = 0; k < 3; k++)
        rest[k] = position[k] - box->low[k];
    for (int i = 2; i >= 0; i--) {
        const double fraction = rest[i] / vector[i][i];

        image[i] = box->periodic >> i & 1 ? floor(fraction) : 0.0;
        for (int k = 0; k <= i; k++) {
            rest[k] -= fraction * vector[i][k];
            position[k] -= image[i] * vector[i][k];
        }
    }
    (void)fprintf(stream, "%" PRId64, atom->id);
    if (style_has_molecule(data->style))
        (void)fprintf(stream, " %" PRId64, atom->molecule);
    (void)fprintf(stream, " %" PRId64, atom->type);
    write_numbers(stream, &atom->charge, style_has_charge(data->style));
    write_numbers(stream, position, 3);
    (void)fprintf(stream, " %.0f %.0f %.0f\n", image[0] + 0.0, image[1] + 0.0,
                  image[2] + 0.0);
}

static void write_terms(FILE *stream, const struct data_file *data,
                        enum data_kind kind)
{
    if (data->count[kind] > 0)
        (void)fprintf(stream, "\n%ss\n\n", section_names[kind]);
    for (int64_t k = 0; k < data->count[kind]; k++) {
        const struct data_term *term = data->terms[kind] + k;

        (void)fprintf(stream, "%" PRId64 " %d", k + 1, term->type);
        for (int n = 0; n <= (int)kind; n++)
            (void)fprintf(stream, " %" PRId64, data->atoms[term->atom[n]].id);
        (void)fputc('\n', stream);
    }
}

void data_write(FILE *stream, const struct data_file *data, unsigned periodic,
                const char *title)
{
    const struct box box = box_of(data, periodic);
    const struct data_atom *end = data->atoms + data->count[DATA_ATOMS];

    (void)fprintf(stream, "%s\n\n", title);
    write_header(stream, data, &box);
    for (enum data_kind kind = 0; kind < DATA_KINDS; kind++)
        write_table(stream, data, kind);
    (void)fprintf(stream, "\nAtoms # %s\n\n", atom_style_names[data->style]);
    for (const struct data_atom *atom = data->atoms; atom < end; atom++)
        write_atom(stream, data, &box, atom);
    (void)fputs("\nVelocities\n\n", stream);
    for (const struct data_atom *atom = data->atoms; atom < end; atom++) {
        double velocity[3];

        turn(&box, atom->velocity, velocity);
        (void)fprintf(stream, "%" PRId64, atom->id);
        write_numbers(stream, velocity, 3);
        (void)fputc('\n', stream);
    }
    for (enum data_kind kind = DATA_BONDS; kind < DATA_KINDS; kind++)
        write_terms(stream, data, kind);
}

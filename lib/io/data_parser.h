/* What the parts of the reader of data files share. */
#ifndef SVANTE_IO_DATA_PARSER_H
#define SVANTE_IO_DATA_PARSER_H

#include "core/names.h"
#include "io/data.h"

/* More than any row that is read has. */
#define MOST_WORDS 16

struct data_line {
    int count; /* may exceed the words that are kept */
    char *word[MOST_WORDS];
    char *comment; /* empty if there is none */
};

/* A row of Velocities, Bonds and the like, while its atoms are still ids. */
struct pending_row {
    int64_t type, id[4], line;
    double velocity[3];
};

struct data_parser {
    struct text_reader *reader;
    struct data_file *data;
    struct data_line line; /* the present one; no words at the end */
    int64_t impropers;
    struct growing pending[DATA_KINDS], atoms;
    struct growing
        labels[DATA_KINDS]; /* of struct name, which own their text */
    struct names by_label[DATA_KINDS]; /* those in order, once all are read */
};

/* Cuts a line into words, in place. */
struct data_line split_line(char *text);

/* Goes on to the next line that has words. */
svante_status next_data_line(struct data_parser *parser);

/* Whether the words from the first on are those of a phrase, in any case. */
bool is_phrase(const struct data_line *line, int first, const char *phrase);

bool starts_section(const struct data_line *line);

svante_status read_whole(struct data_parser *parser, const char *what,
                         const char *word, int64_t least, int64_t most,
                         int64_t *value);

/* A number or a label. */
svante_status read_type(struct data_parser *parser, enum data_kind kind,
                        const char *word, int64_t *type);

/* Leaves the parser on the first section. */
svante_status read_header(struct data_parser *parser);

/* On the line that starts Atoms. */
svante_status settle_atom_style(struct data_parser *parser);
svante_status read_atom(struct data_parser *parser);

/* Orders the atoms, and finds those that the pending rows name. */
svante_status link_atoms(struct data_parser *parser);

#endif

/* Command lines, from tables that also give the text of --help. */
#ifndef SVANTE_BIN_FLAGS_H
#define SVANTE_BIN_FLAGS_H

#include "core/growing.h"

enum flag_kind {
    FLAG_SWITCH,      /* bool */
    FLAG_TEXT,        /* const char * */
    FLAG_TEXTS,       /* struct growing: a const char * for each use */
    FLAG_CHOICE,      /* int: the index among the words of "a|b|c" */
    FLAG_REAL_CHOICE, /* the same as a double */
    FLAG_REAL,        /* double, finite */
    FLAG_POSITIVE,    /* double */
    FLAG_COUNT,       /* int64_t, from 0 to 2^31 - 1 */
    FLAG_LONG_COUNT,  /* the same up to 2^53 - 1 */
    FLAG_TRIPLE       /* double[3], finite */
};

/* A table ends with a NULL name. */
struct flag {
    const char *name; /* with its dashes */
    enum flag_kind kind;
    size_t offset; /* of its value in the group's struct */
    const char *operand, *help;
};

/* A list of groups ends with a NULL table. */
struct flag_group {
    const struct flag *table;
    void *values;
};

/* file takes the one argument that is no flag; NULL if there may be none. */
svante_status parse_flags(int argc, char **argv,
                          const struct flag_group *groups, const char **file,
                          struct message *message);

void print_flags(FILE *stream, const struct flag_group *groups);

/* What a FLAG_TEXTS was given the index-th time, or NULL after the last. */
const char *flag_text(const struct growing *texts, int index);

/* Cuts "NAME=REST" at its last =. Without one, the name is empty. */
struct assignment {
    char name[256];
    const char *rest;
};
struct assignment split_assignment(const char *text);

/* flag_values.c. Each takes the struct of the flag's group. */
bool same_flag_value(const struct flag *flag, const void *values,
                     const void *others);
svante_status copy_flag_value(const struct flag *flag, const void *from,
                              void *to, struct message *message);

/* Appends the words that would give a flag its value, each with a zero byte. */
svante_status spell_flag(const struct flag *flag, const void *values,
                         struct growing *words, struct message *message);

/* The index of word in "a|b|c", or -1. */
int choice_index(const char *choices, const char *word);

#endif

/* A Lennard-Jones term on the host: its table, its members, and its jobs. */
#ifndef SVANTE_DYNAMICS_PAIR_TERM_H
#define SVANTE_DYNAMICS_PAIR_TERM_H

#include "dynamics/bonded_layout.h"
#include "dynamics/mixing.h"
#include "dynamics/space.h"

/* Of one term. */
#define MOST_KINDS 2048

extern const struct list_shape species_pair_shape;

struct pair_ops {
    const struct bins_ops *bins;
    const struct lj_ops *lj;
};

enum pair_buffer {
    PAIR_MEMBERS,
    PAIR_KINDS,
    PAIR_TABLE,
    PAIR_CONTROL,
    PAIR_NEAR_SUMS,
    PAIR_GROUP_SUMS,
    PAIR_BUFFERS
};

struct pair_term {
    struct pair_term *next;
    svante_pair_form form;
    svante_mixing mixing;
    double cutoff;
    struct listed given;

    /* A kind is a species that has the term. */
    int32_t kinds;
    int64_t *species;            /* of each kind, in order */
    struct coefficients *table;  /* for each two kinds */
    struct coefficients largest; /* of each there */

    int32_t members;
    bool has_partners;
    double tail_energy, tail_virial; /* times the volume */

    struct buffer memory[PAIR_BUFFERS];
    struct partner_memory partner_memory;
    struct sort_memory sort_memory;
    struct sort_job sort;
    struct lj_job job;
};

/* pair_table.c: checks and mixes the caller's list into a new term. */
svante_status pair_term_fill(struct pair_term *term, struct listed given,
                             struct message *message);

/* -1 for a species that does not have the term. */
int32_t pair_kind(const struct pair_term *term, int64_t species);

/* The energy at the cutoff, if the form takes that off. */
double pair_shift(const struct pair_term *term, struct coefficients pair);

/* Particles on the host, with the pairs that are scaled among them. */
struct census {
    int64_t count, pairs;
    const int64_t *species;
    const struct indexed_pair *pair;
};

/* Finds the members, and appends a struct bonded_term for each scaled pair. */
svante_status pair_term_enrol(struct backend *backend, struct pair_term *term,
                              const struct census *census,
                              struct growing *bonded_terms);

struct pair_setting {
    struct stage stage;
    const struct cell *cell;
    const struct room *room;
    const double *position;
    bool wide;
    double shrinking; /* the most that a barostat divides lengths by; else 1 */
};

svante_status pair_term_lay_out(struct backend *backend,
                                const struct pair_ops *ops,
                                struct pair_term *term,
                                const struct pair_setting *setting);

void pair_term_destroy(struct backend *backend, struct pair_term *term);

#endif

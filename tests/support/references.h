/* The reference files of tests/data, which were computed without Svante. */
#ifndef SVANTE_TESTS_REFERENCES_H
#define SVANTE_TESTS_REFERENCES_H

#include "support/system.h"

extern const char *const reference_names[];
extern const int reference_count;

struct reference {
    struct system system;
    int replicas;          /* -1 for all images */
    struct results summed; /* by the tests' own sums */
    struct results exact;  /* the file's, and the sums' for what it lacks */
};

struct reference load_reference(const char *name);
void reference_free(struct reference *reference);

#endif

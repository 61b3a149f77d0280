/* From ids to indices, on the host. */
#ifndef SVANTE_PARTICLES_IDS_H
#define SVANTE_PARTICLES_IDS_H

#include "particles/store.h"

struct id_index {
    struct message *message;
    int64_t count;
    struct named *named; /* in order of id */
};

/* Refuses an id that two particles share. A failed one can still be closed. */
svante_status ids_open(struct id_index *ids, svante_particles *particles);
void ids_close(struct id_index *ids);

/* whose says what names the ids, as in "a bond". */
svante_status ids_find(const struct id_index *ids, const char *whose,
                       const int64_t *id, int count, int32_t *index);

#endif

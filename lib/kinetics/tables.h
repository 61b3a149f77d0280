/* From a network to the tables of one team. */
#ifndef SVANTE_KINETICS_TABLES_H
#define SVANTE_KINETICS_TABLES_H

#include "kinetics/network.h"
#include "ode/model.h"

/* One set of tables in the making. */
struct tabulation {
    const struct network *network;
    const struct code_request *request;
    struct reactor_layout *layout;
    struct growing *tables;
    struct message *message;

    struct general_reaction *placed; /* for each channel */
    struct growing plan;
    int32_t progress_end, slopes_end;
};

/* The caller has set the layout's first four members, and the rest to 0. Sets
 * the sizes of the code and its shape that depend on the tables. */
svante_status tabulate(const struct network *network,
                       const struct code_request *request,
                       struct reactor_layout *layout, struct ode_code *code,
                       struct message *message);

/* Gives each reaction its places in memory, and appends their tables. */
svante_status append_reactions(struct tabulation *work);

#endif

#include "pairs/neighbours.h"

#include <inttypes.h>

struct edge {
    int64_t from, to;
};

/* A particle goes by the place of its first edge. */
struct graph {
    int64_t count;
    struct edge *edges; /* each bond both ways, in order */
    int64_t *target;    /* the particle that each leads to */
    int64_t *seen_from; /* 1 + the last particle whose search met this one */
    int64_t *queue;
};

static int compare_edges(const void *a, const void *b)
{
    const struct edge *x = a, *y = b;

    return x->from != y->from ? compare_integers(x->from, y->from)
                              : compare_integers(x->to, y->to);
}

static int64_t first_edge(const struct graph *graph, int64_t id)
{
    int64_t low = 0, high = graph->count;

    while (low < high) {
        const int64_t middle = low + (high - low) / 2;

        if (graph->edges[middle].from < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static svante_status build(struct graph *graph, const int64_t *ids,
                           struct message *message)
{
    ALLOCATE(message, graph->edges, graph->count);
    ALLOCATE(message, graph->target, 3 * graph->count);
    graph->seen_from = graph->target + graph->count;
    graph->queue = graph->seen_from + graph->count;
    for (int64_t k = 0; k < graph->count; k++) {
        graph->edges[k] = (struct edge){ids[k], ids[k ^ 1]};
        if (ids[k] == ids[k ^ 1])
            return FAIL(message, SVANTE_ERROR_DATA,
                        "bond %" PRId64 " has id %" PRId64 " twice", k / 2,
                        ids[k]);
    }
    qsort(graph->edges, (size_t)graph->count, sizeof *graph->edges,
          compare_edges);
    for (int64_t k = 0; k < graph->count; k++)
        graph->target[k] = first_edge(graph, graph->edges[k].to);
    return SVANTE_OK;
}

/* Queues the particles one bond further than this one, and returns the end. */
static int64_t visit(const struct graph *graph, int64_t origin,
                     int64_t particle, int64_t end)
{
    for (int64_t k = particle;
         k < graph->count &&
         graph->edges[k].from == graph->edges[particle].from;
         k++)
        if (graph->seen_from[graph->target[k]] != origin + 1) {
            graph->seen_from[graph->target[k]] = origin + 1;
            graph->queue[end++] = graph->target[k];
        }
    return end;
}

static svante_status search_from(const struct graph *graph, int64_t origin,
                                 const double *scales, int depth,
                                 struct neighbours *found,
                                 struct message *message)
{
    int64_t next = 0, end = 1;

    graph->queue[0] = origin;
    graph->seen_from[origin] = origin + 1;
    for (int level = 0; level < depth; level++) {
        for (const int64_t last = end; next < last; next++)
            end = visit(graph, origin, graph->queue[next], end);
        for (int64_t n = next; n < end && scales[level] != 1.0; n++) {
            const int64_t pair[2] = {graph->edges[origin].from,
                                     graph->edges[graph->queue[n]].from};

            if (pair[0] > pair[1])
                continue;
            TRY(growing_append(&found->ids, pair, sizeof pair, message));
            TRY(growing_append(&found->scales, scales + level, sizeof *scales,
                               message));
            found->count++;
        }
    }
    return SVANTE_OK;
}

svante_status find_bonded_neighbours(int64_t bonds, const int64_t *ids,
                                     const double scales[3],
                                     struct neighbours *found,
                                     struct message *message)
{
    struct graph graph = {.count = 2 * bonds};
    int depth = 3;

    while (depth > 0 && scales[depth - 1] == 1.0)
        depth--;

    svante_status status = build(&graph, ids, message);

    for (int64_t k = 0; k < graph.count && status == SVANTE_OK; k++)
        if (k == 0 || graph.edges[k].from != graph.edges[k - 1].from)
            status = search_from(&graph, k, scales, depth, found, message);
    free(graph.edges);
    free(graph.target);
    return status;
}

void neighbours_free(struct neighbours *found)
{
    free(found->ids.data);
    free(found->scales.data);
    *found = (struct neighbours){0};
}

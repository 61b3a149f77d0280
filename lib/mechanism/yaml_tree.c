#include "mechanism/yaml_tree.h"

#include <search.h>
#include <stdlib.h>
#include <yaml.h>

#define MAX_DEPTH 200
#define NODE_WEIGHT 16                     /* beside the bytes of its text */
#define MAX_ALIAS_WEIGHT ((size_t)1 << 26) /* of all aliases together */

struct anchor {
    const char *name;
    struct node *node;
};

struct builder {
    struct loader *loader;
    const char *file;
    struct growing text;
    struct growing waiting; /* finished nodes whose parents are still open */
    int depth;
    struct open_node {
        struct node *node;
        size_t first_child;
    } open[MAX_DEPTH];
    void *anchors;
    size_t alias_weight;
};

static int compare_anchors(const void *first, const void *second)
{
    const struct anchor *a = first, *b = second;

    return strcmp(a->name, b->name);
}

static void leave_in_pool(void *anchor)
{
    (void)anchor;
}

static svante_status set_anchor(struct builder *builder, const char *name,
                                struct node *node)
{
    struct loader *loader = builder->loader;
    struct anchor *anchor = scratch_array(loader, 1, sizeof *anchor);

    TRY(TAKEN(anchor));
    anchor->name = scratch_text(loader, name, strlen(name));
    TRY(TAKEN(anchor->name));

    struct anchor **stored =
        tsearch(anchor, &builder->anchors, compare_anchors);

    if (!stored)
        return FAIL_HOST_MEMORY(loader->message, sizeof *anchor);
    (*stored)->node = node;
    return SVANTE_OK;
}

static svante_status new_node(struct builder *builder, enum node_kind kind,
                              struct place place, const yaml_char_t *anchor,
                              struct node **node)
{
    *node = scratch_array(builder->loader, 1, sizeof **node);
    TRY(TAKEN(*node));
    **node = (struct node){.kind = kind, .place = place, .text = ""};
    return anchor ? set_anchor(builder, (const char *)anchor, *node)
                  : SVANTE_OK;
}

static svante_status hand_to_parent(struct builder *builder, struct node *node)
{
    return growing_append(&builder->waiting, &node, sizeof(struct node *),
                          builder->loader->message);
}

static svante_status add_text(struct builder *builder, struct place place,
                              const yaml_event_t *event)
{
    const size_t length = event->data.scalar.length;
    struct node *node = NULL;

    TRY(new_node(builder, NODE_TEXT, place, event->data.scalar.anchor, &node));
    node->text = scratch_text(builder->loader,
                              (const char *)event->data.scalar.value, length);
    TRY(TAKEN(node->text));
    if (strlen(node->text) != length)
        return REFUSE(builder->loader, place, "a text holds a zero byte");
    node->weight = NODE_WEIGHT + length;
    return hand_to_parent(builder, node);
}

static svante_status add_alias(struct builder *builder, struct place place,
                               const char *name)
{
    struct anchor **found =
        tfind(&(struct anchor){name, NULL}, &builder->anchors, compare_anchors);

    /* A node gets its weight when it ends, so none can hold itself. */
    if (!found || !(*found)->node->weight)
        return REFUSE(builder->loader, place,
                      "the alias *%.40s has no finished anchor before it",
                      name);
    builder->alias_weight += (*found)->node->weight;
    if (builder->alias_weight > MAX_ALIAS_WEIGHT)
        return REFUSE(builder->loader, place,
                      "the aliases expand to more than %zu MiB",
                      MAX_ALIAS_WEIGHT >> 20);
    return hand_to_parent(builder, (*found)->node);
}

static svante_status open_node(struct builder *builder, enum node_kind kind,
                               struct place place, const yaml_char_t *anchor)
{
    if (builder->depth == MAX_DEPTH)
        return REFUSE(builder->loader, place, "the nesting is deeper than %d",
                      MAX_DEPTH);

    struct open_node *open = &builder->open[builder->depth++];

    open->first_child = builder->waiting.used;
    return new_node(builder, kind, place, anchor, &open->node);
}

static svante_status close_node(struct builder *builder)
{
    struct loader *loader = builder->loader;
    const struct open_node open = builder->open[--builder->depth];
    const size_t bytes = builder->waiting.used - open.first_child;
    const int children = (int)(bytes / sizeof(struct node *));
    struct node *node = open.node;

    node->items =
        pool_copy(&loader->scratch,
                  bytes ? builder->waiting.data + open.first_child : NULL,
                  bytes, loader->message);
    TRY(TAKEN(node->items));
    node->count = node->kind == NODE_MAP ? children / 2 : children;
    node->weight = NODE_WEIGHT;
    for (int k = 0; k < children; k++)
        node->weight += node->items[k]->weight;
    builder->waiting.used = open.first_child;
    return hand_to_parent(builder, node);
}

static svante_status take_event(struct builder *builder,
                                const yaml_event_t *event)
{
    const struct place place = {builder->file, (int)event->start_mark.line + 1};

    if (!builder->depth && builder->waiting.used &&
        (event->type == YAML_MAPPING_START_EVENT ||
         event->type == YAML_SEQUENCE_START_EVENT))
        return REFUSE(builder->loader, place,
                      "a second YAML document starts here");
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return add_text(builder, place, event);
    case YAML_ALIAS_EVENT:
        return add_alias(builder, place,
                         (const char *)event->data.alias.anchor);
    case YAML_SEQUENCE_START_EVENT:
        return open_node(builder, NODE_LIST, place,
                         event->data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
        return open_node(builder, NODE_MAP, place,
                         event->data.mapping_start.anchor);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return close_node(builder);
    default:
        return SVANTE_OK;
    }
}

static svante_status refuse_syntax(struct builder *builder,
                                   const yaml_parser_t *parser)
{
    struct loader *loader = builder->loader;
    struct place place = {builder->file, (int)parser->problem_mark.line + 1};

    if (parser->error == YAML_MEMORY_ERROR)
        return FAIL_HOST_MEMORY(loader->message, builder->text.used);
    if (parser->error == YAML_READER_ERROR)
        for (size_t k = 0; k < parser->problem_offset; k++)
            place.line += builder->text.data[k] == '\n';
    if (!parser->context)
        return REFUSE(loader, place, "this is not valid YAML: %s",
                      parser->problem);
    return REFUSE(loader, place, "this is not valid YAML: %s %s from line %zu",
                  parser->problem, parser->context,
                  parser->context_mark.line + 1);
}

static svante_status build(struct builder *builder, const struct source *source,
                           yaml_parser_t *parser, struct node **root)
{
    struct message *message = builder->loader->message;
    struct growing *text = &builder->text;

    TRY(growing_append(text, "", 0, message));
    for (int k = 0; k < source->count; k++) {
        TRY(growing_append(text, source->lines[k], strlen(source->lines[k]),
                           message));
        TRY(growing_append(text, "\n", 1, message));
    }
    yaml_parser_set_input_string(parser, (const yaml_char_t *)text->data,
                                 text->used);
    for (bool ended = false; !ended;) {
        yaml_event_t event;

        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(builder, parser);

        const svante_status status = take_event(builder, &event);

        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
        TRY(status);
    }
    if (!builder->waiting.used)
        return REFUSE(builder->loader, ((struct place){builder->file, 1}),
                      "the file is empty");
    *root = *(struct node **)builder->waiting.data;
    return SVANTE_OK;
}

svante_status tree_read(struct loader *loader, const struct source *source,
                        struct node **root)
{
    struct builder builder = {.loader = loader, .file = source->name};
    yaml_parser_t parser;

    if (!yaml_parser_initialize(&parser))
        return FAIL_HOST_MEMORY(loader->message, sizeof parser);

    const svante_status status = build(&builder, source, &parser, root);

    yaml_parser_delete(&parser);
    tdestroy(builder.anchors, leave_in_pool);
    free(builder.waiting.data);
    free(builder.text.data);
    return status;
}

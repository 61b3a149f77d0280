/* The table of a model's names. */
#include "ode/xpp_scope.h"

static bool starts_name(char c)
{
    return (lower_case(c) >= 'a' && lower_case(c) <= 'z') || c == '_';
}

struct span xpp_name_at(const char *text)
{
    size_t length = 0;

    if (starts_name(*text))
        while (starts_name(text[length]) || is_digit(text[length]) ||
               text[length] == '.')
            length++;
    return (struct span){text, length};
}

bool xpp_same_name(struct span a, struct span b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (lower_case(a.text[i]) != lower_case(b.text[i]))
            return false;
    return true;
}

bool xpp_is_word(struct span name, const char *word)
{
    size_t i = 0;

    while (i < name.length && lower_case(name.text[i]) == lower_case(word[i]))
        i++;
    return i == name.length && !word[i];
}

bool xpp_starts_with(struct span name, const char *prefix)
{
    const size_t length = strlen(prefix);

    return name.length >= length &&
           xpp_is_word((struct span){name.text, length}, prefix);
}

/* FNV-1a */
static size_t bucket_of(struct span name)
{
    uint32_t hash = 2166136261U;

    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)lower_case(name.text[i])) * 16777619U;
    return (hash ^ hash >> 16) % NAME_BUCKETS;
}

struct symbol *xpp_find(const struct xpp_scope *scope, struct span name,
                        bool auxiliary)
{
    struct symbol *symbol = scope->buckets[bucket_of(name)];

    while (symbol && ((symbol->kind == SYMBOL_AUXILIARY) != auxiliary ||
                      !xpp_is_word(name, symbol->name)))
        symbol = symbol->next_in_bucket;
    return symbol;
}

int xpp_family_size(const struct xpp_scope *scope, enum family family)
{
    return (int)(scope->families[family].used / sizeof(struct symbol *));
}

struct symbol *xpp_member(const struct xpp_scope *scope, enum family family,
                          int place)
{
    return ((struct symbol **)scope->families[family].data)[place];
}

static bool is_reserved(struct span name)
{
    static const char *const words[] = {"t",   "pi",  "if", "then", "else",
                                        "not", "sum", "of", "shift"};

    for (int i = 0; i < COUNT_OF(words); i++)
        if (xpp_is_word(name, words[i]))
            return true;
    /* XPPAUT documents ceil but lacks it, so models define their own. */
    return xpp_find_builtin(name) && !xpp_is_word(name, "ceil");
}

/* An auxiliary's name need only be safe at the head of a CSV column. */
static bool is_label(struct span name)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.text[i] <= ' ' || name.text[i] > '~' ||
            is_one_of(name.text[i], "\"',;"))
            return false;
    return !is_one_of(name.text[0], "=+-@");
}

static svante_status check_name(struct xpp_scope *scope, struct span name,
                                bool auxiliary)
{
    const struct symbol *earlier = xpp_find(scope, name, auxiliary);

    if (!name.length)
        return REFUSE(scope, "a name is missing");
    if (earlier)
        return REFUSE(scope, "%.*s is already defined, on line %" PRId64,
                      QUOTED(name), earlier->formula.line);
    if (auxiliary && !is_label(name))
        return REFUSE(scope,
                      "\"%.*s\" cannot head a column: use ASCII without "
                      "blanks, quotes, commas, semicolons or a leading + - @",
                      QUOTED(name));
    if (!auxiliary && xpp_name_at(name.text).length != name.length)
        return REFUSE(scope,
                      "\"%.*s\" is not a name: use ASCII letters, then digits "
                      "or _",
                      QUOTED(name));
    if (!auxiliary && is_reserved(name))
        return REFUSE(scope, "%.*s is a reserved word; choose another name",
                      QUOTED(name));
    return SVANTE_OK;
}

static svante_status count_symbol(struct xpp_scope *scope,
                                  struct symbol *symbol)
{
    static const struct {
        enum symbol_kind kind;
        int limit;
        const char *plural;
    } quantities[QUANTITY_KINDS] = {
        [SVANTE_ODE_VARIABLE] = {SYMBOL_VARIABLE, MAX_VARIABLES, "variables"},
        [SVANTE_ODE_PARAMETER] = {SYMBOL_PARAMETER, MAX_NAMED, "parameters"},
        [SVANTE_ODE_AUXILIARY] = {SYMBOL_AUXILIARY, MAX_NAMED, "auxiliaries"}};

    if (scope->symbol_count++ == MAX_SYMBOLS)
        return REFUSE(scope, "the model has more than %d names", MAX_SYMBOLS);
    for (int k = 0; k < QUANTITY_KINDS; k++) {
        if (quantities[k].kind != symbol->kind)
            continue;
        if (scope->model->count[k] == quantities[k].limit)
            return REFUSE(scope, "the model has more than %d %s",
                          quantities[k].limit, quantities[k].plural);
        symbol->index = scope->model->count[k]++;
    }
    return SVANTE_OK;
}

svante_status xpp_define(struct xpp_scope *scope, enum symbol_kind kind,
                         struct span name, const char *formula,
                         struct symbol **symbol)
{
    static const enum family family_of[] = {
        [SYMBOL_VARIABLE] = FAMILY_VARIABLES,
        [SYMBOL_PARAMETER] = FAMILY_CONSTANTS,
        [SYMBOL_NUMBER] = FAMILY_CONSTANTS,
        [SYMBOL_DERIVED] = FAMILY_CONSTANTS,
        [SYMBOL_FIXED] = FAMILY_FIXED,
        [SYMBOL_FUNCTION] = FAMILY_FUNCTIONS,
        [SYMBOL_AUXILIARY] = FAMILY_AUXILIARIES};
    struct symbol **bucket = &scope->buckets[bucket_of(name)];
    struct symbol fresh = {.kind = kind,
                           .family = family_of[kind],
                           .place = xpp_family_size(scope, family_of[kind]),
                           .formula = {formula, scope->line},
                           .term = NO_TERM,
                           .next_in_bucket = *bucket};
    void *copy = NULL;

    TRY(check_name(scope, name, kind == SYMBOL_AUXILIARY));
    TRY(count_symbol(scope, &fresh));
    TRY(xpp_keep(scope, name.text, name.length, &copy));
    fresh.name = copy;
    TRY(xpp_keep(scope, &fresh, sizeof fresh, &copy));
    *symbol = *bucket = copy;
    return growing_append(&scope->families[fresh.family], symbol,
                          sizeof(struct symbol *), scope->message);
}

/* Arrays, which are a matter of text: x[j+1] with j = 2 is the name x3. */
#include "ode/xpp_scope.h"

#define MAX_INDEX 1000000000
#define MAX_RANGE 100000

/* The text between the next [ and its ]; text is NULL if there is none. */
static svante_status next_brackets(struct xpp_scope *scope, const char *from,
                                   const char *end, struct span *inside)
{
    const char *open = memchr(from, '[', (size_t)(end - from));
    const char *close = open ? memchr(open, ']', (size_t)(end - open)) : NULL;

    *inside = (struct span){0};
    if (open && !close)
        return REFUSE(scope, "the array index \"%.*s\" has no closing ]",
                      (int)smaller(end - open, 20), open);
    if (open)
        *inside = (struct span){open + 1, (size_t)(close - open - 1)};
    return SVANTE_OK;
}

static bool is_range(struct span inside)
{
    return memmem(inside.text, inside.length, "..", 2) != NULL;
}

static bool read_factor(const char **at, const int *j, int64_t *factor)
{
    *at += **at == ' ';

    const int sign = **at == '-' ? -1 : 1;

    *at += is_one_of(**at, "+-");
    if (j && lower_case(**at) == 'j') {
        *factor = *j;
        ++*at;
    } else if (is_digit(**at)) {
        for (*factor = 0; is_digit(**at) && *factor <= MAX_INDEX; ++*at)
            *factor = 10 * *factor + (**at - '0');
    } else {
        return false;
    }
    *factor *= sign;
    *at += **at == ' ';
    return *factor <= MAX_INDEX && *factor >= -MAX_INDEX;
}

/* A sum of products of j and whole numbers. */
static bool read_index(const char **at, const int *j, int *index)
{
    int64_t sum = 0;

    do {
        int64_t product = 0, factor = 0;

        if (!read_factor(at, j, &product))
            return false;
        while (**at == '*') {
            ++*at;
            if (!read_factor(at, j, &factor))
                return false;
            product *= factor;
            if (product > MAX_INDEX || product < -MAX_INDEX)
                return false;
        }
        sum += product;
    } while (is_one_of(**at, "+-"));
    *index = (int)sum;
    return sum <= MAX_INDEX && sum >= -MAX_INDEX;
}

static svante_status read_range(struct xpp_scope *scope, struct span inside,
                                struct range *range)
{
    const char *at = inside.text;
    bool valid = read_index(&at, NULL, &range->first) && !strncmp(at, "..", 2);

    if (valid) {
        at += 2;
        valid = read_index(&at, NULL, &range->last) && *at == ']';
    }
    if (!valid)
        return REFUSE(scope,
                      "[%.*s] is not a range: write two whole numbers below "
                      "10^9, as in [1..10]",
                      QUOTED(inside));
    if (range->last - range->first >= MAX_RANGE ||
        range->first - range->last >= MAX_RANGE)
        return REFUSE(scope, "the range [%.*s] has more than %d members",
                      QUOTED(inside), MAX_RANGE);
    range->given = true;
    return SVANTE_OK;
}

svante_status xpp_find_range(struct xpp_scope *scope, struct span text,
                             struct range *range)
{
    struct span inside = {text.text, 0};
    struct range first = {0};

    for (;;) {
        TRY(next_brackets(scope, inside.text + inside.length,
                          text.text + text.length, &inside));
        if (!inside.text)
            return SVANTE_OK;
        if (!is_range(inside))
            continue;
        TRY(read_range(scope, inside, range));
        if (first.given &&
            (first.first != range->first || first.last != range->last))
            return REFUSE(scope, "a definition can have only one range");
        first = *range;
    }
}

/* n, j, j+n, j-n or j*n */
static bool xppaut_reads(const char *index)
{
    if (*index == 'j')
        index += 1 + is_one_of(index[1], "+-*");
    else
        index += *index == '-';
    return index[strspn(index, "0123456789")] == ']';
}

static svante_status index_in(struct xpp_scope *scope, struct span inside,
                              const int *j, int *index)
{
    const char *at = inside.text;

    if (j && is_range(inside)) {
        *index = *j;
        return SVANTE_OK;
    }
    if (!read_index(&at, j, index) || *at != ']')
        return REFUSE(scope, "[%.*s] is not an index: %s", QUOTED(inside),
                      j ? "write j, whole numbers and + - *"
                        : "without a range such as [1..10] it must be a whole "
                          "number");
    if (!xppaut_reads(inside.text))
        xpp_warn(scope,
                 "[%.*s] is worked out here, but XPPAUT knows only [j], "
                 "[j+n], [j-n] and [j*n]",
                 QUOTED(inside));
    return SVANTE_OK;
}

static svante_status append_index(struct xpp_scope *scope, struct span inside,
                                  const int *j)
{
    struct growing *text = &scope->expansion;
    const char *after = inside.text + inside.length + 1;
    char digits[16];
    int index = 0;

    TRY(index_in(scope, inside, j, &index));
    if (index < 0 && text->used &&
        !is_one_of(text->data[text->used - 1], "=+-*/^<>&|,("))
        return REFUSE(scope, "the index [%.*s] of a name comes to %d",
                      QUOTED(inside), index);
    if (index < 0 && (*after == '^' || !strncmp(after, "**", 2)))
        xpp_warn(scope,
                 "as in XPPAUT, [%.*s]^n is read as -(%d^n); add parentheses",
                 QUOTED(inside), -index);
    return growing_append(text, digits,
                          (size_t)snprintf(digits, sizeof digits, "%d", index),
                          scope->message);
}

svante_status xpp_expand(struct xpp_scope *scope, struct span text,
                         const int *j)
{
    const char *at = text.text, *end = text.text + text.length;

    TRY(xpp_spend(scope, text.length));
    scope->expansion.used = 0;
    for (;;) {
        struct span inside;

        TRY(next_brackets(scope, at, end, &inside));
        TRY(growing_append(&scope->expansion, at,
                           (size_t)((inside.text ? inside.text - 1 : end) - at),
                           scope->message));
        if (!inside.text)
            break;
        TRY(append_index(scope, inside, j));
        at = inside.text + inside.length + 1;
    }
    return growing_append(&scope->expansion, "", 1, scope->message);
}

/* The parts of XPPAUT's language that describe no ODE, refused by name. */
#include "ode/xpp_scope.h"

#define NO_DELAY "a delay equation is not supported"
#define NO_NOISE "noise is not supported"
#define NO_VOLTERRA "a Volterra integral equation is not supported"
#define NO_ALGEBRA "an algebraic equation is not supported"
#define NO_CHEMISTRY "the algebraic equations of pHtools are not supported"

svante_status xpp_refuse_keyword(struct xpp_scope *scope, struct span keyword)
{
    /* XPPAUT goes by the first one or two letters. */
    static const struct {
        const char *word;
        size_t shortest;
        const char *reason;
    } features[] = {
        {"wiener", 1, NO_NOISE},
        {"weiner", 1, NO_NOISE},
        {"markov", 1, "the noise of a Markov process is not supported"},
        {"volterra", 1, NO_VOLTERRA},
        {"global", 1, "a global reset of variables is not supported"},
        {"solve", 2, NO_ALGEBRA},
        {"table", 1, "a table is not supported; write a function"},
        {"special", 2, "a special array is not supported; write a sum"},
        {"vector", 2, "a special array of neighbours is not supported"},
        {"export", 2, "export to compiled code is not supported"},
        {"options", 1, "a file of options is not read; give them after @"},
        {"mksol", 5, NO_CHEMISTRY},
        {"addtosol", 8, NO_CHEMISTRY},
        {"tracksol", 8, NO_CHEMISTRY},
        {"phsol", 5, NO_CHEMISTRY}};

    for (int i = 0; i < COUNT_OF(features); i++) {
        const size_t needed = (size_t)larger(
            (int64_t)features[i].shortest, smaller((int64_t)keyword.length, 3));

        if (keyword.length >= needed &&
            xpp_same_name((struct span){keyword.text, needed},
                          (struct span){features[i].word, needed}))
            return REFUSE(scope, "%.*s: %s", QUOTED(keyword),
                          features[i].reason);
    }
    return SVANTE_OK;
}

/* int{...} or int[power]{...}, and not an array called int. */
static bool opens_integral(const char *text)
{
    if (*text == '[')
        text += 1 + strcspn(text + 1, "[]");
    return *text == '{' || (*text == ']' && text[1 + (text[1] == ' ')] == '{');
}

svante_status xpp_refuse_calls(struct xpp_scope *scope, const char *formula)
{
    static const struct {
        const char *name, *reason;
    } calls[] = {{"delay", NO_DELAY},
                 {"del_shft", NO_DELAY},
                 {"ran", NO_NOISE},
                 {"normal", NO_NOISE},
                 {"poisson", NO_NOISE},
                 {"besseli", "this special function is not supported"},
                 {"lgamma", "this special function is not supported"}};

    while (*formula) {
        const struct span name = xpp_name_at(formula);

        formula += name.length ? name.length : 1;
        if (xpp_is_word(name, "int") &&
            opens_integral(formula + (*formula == ' ')))
            return REFUSE(scope, "int: %s", NO_VOLTERRA);
        for (int i = 0; *formula == '(' && i < COUNT_OF(calls); i++)
            if (xpp_is_word(name, calls[i].name))
                return REFUSE(scope, "%s(): %s", calls[i].name,
                              calls[i].reason);
    }
    return SVANTE_OK;
}

svante_status xpp_refuse_left_side(struct xpp_scope *scope, const char *text)
{
    const struct span left = {text, strcspn(text, "=")};
    const char *bracket = memchr(text, '(', left.length);

    if (!text[left.length])
        return SVANTE_OK;
    if (xpp_is_word(left, "0"))
        return REFUSE(scope, "0=: %s", NO_ALGEBRA);
    if (bracket && xpp_starts_with(span_of(bracket), "(t+"))
        return REFUSE(scope, "%.*s: a map in discrete time is not supported",
                      QUOTED(left));
    return SVANTE_OK;
}

#include "mechanism/equation.h"

#include "core/number.h"
#include "mechanism/species.h"

#define MAX_EQUATION_BYTES 4096

struct term {
    int32_t species;
    double amount;
    const char *name; /* not terminated */
    size_t length;
};

struct side_reading {
    struct side *side;
    int32_t collider;
    bool in_parentheses;
    int stranger_count;
};

bool side_add(struct side *side, int32_t species, double amount)
{
    struct share *at = side->list, *end = at + side->count;

    while (at < end && at->species < species)
        at++;
    if (at == end || at->species != species) {
        if (side->count == MAX_TERMS)
            return false;
        memmove(at + 1, at, (size_t)(end++ - at) * sizeof *at);
        *at = (struct share){species, 0};
        side->count++;
    }
    at->amount += amount;
    if (at->amount == 0) {
        memmove(at, at + 1, (size_t)(end - at - 1) * sizeof *at);
        side->count--;
    }
    return true;
}

double side_amount(const struct side *side, int32_t species)
{
    for (int k = 0; k < side->count; k++)
        if (side->list[k].species == species)
            return side->list[k].amount;
    return 0;
}

double side_total(const struct side *side)
{
    double total = 0;

    for (int k = 0; k < side->count; k++)
        total += side->list[k].amount;
    return total;
}

static bool copy_word(char word[MAX_NAME_BYTES + 1], const char *text,
                      size_t length)
{
    if (length > MAX_NAME_BYTES)
        return false;
    memcpy(word, text, length);
    word[length] = '\0';
    return true;
}

static struct term term_named(const struct loader *loader, const char *name,
                              size_t length, double amount)
{
    struct term term = {UNDECLARED, amount, name, length};
    char word[MAX_NAME_BYTES + 1];

    if (!copy_word(word, name, length))
        return term;

    const int species = same_text(word, "M") ? -1 : find_species(loader, word);

    if (species >= 0)
        term.species = species;
    else if (same_word(word, "M"))
        term.species = ANY_COLLIDER;
    return term;
}

static bool is_amount(const char *text, size_t length, double *amount)
{
    char word[MAX_NAME_BYTES + 1];

    return strspn(text, DIGITS ".") && copy_word(word, text, length) &&
           parse_real(word, amount) && isfinite(*amount);
}

/* Whether only other terms follow. */
static bool ends_term(const char *text)
{
    text += strspn(text, " ");
    return !*text || (*text == '+' && text[1 + strspn(text + 1, " ")]);
}

/* The longest name that fits, with the fewest leading digits as its amount. */
static struct term packed_term(const struct loader *loader, const char *text,
                               const double *given)
{
    const size_t word =
        (size_t)smaller((int64_t)strcspn(text, " "), MAX_NAME_BYTES);
    const size_t digits = given ? 0 : strspn(text, DIGITS ".");
    double amount = given ? *given : 1;

    for (size_t end = word; end > 0; end--) {
        if (!ends_term(text + end))
            continue;
        for (size_t start = 0; start <= digits && start < end; start++) {
            struct term term =
                term_named(loader, text + start, end - start, amount);

            if (term.species != UNDECLARED &&
                (!start || is_amount(text, start, &term.amount)))
                return term;
        }
    }

    size_t end = 1;

    while (end < word && (!ends_term(text + end) || text[end + 1] == '+'))
        end++;
    return (struct term){UNDECLARED, amount, text, end};
}

static struct term next_term(const struct loader *loader, const char *text,
                             bool spaced)
{
    const size_t word = strcspn(text, " ");
    const char *next = text + word + strspn(text + word, " ");
    double amount = 1;
    const bool has_amount =
        *next && *next != '+' && is_amount(text, word, &amount);

    if (has_amount)
        text = next;
    if (spaced)
        return term_named(loader, text, strcspn(text, " "), amount);
    return packed_term(loader, text, has_amount ? &amount : NULL);
}

static svante_status note_stranger(struct loader *loader,
                                   struct equation *equation, struct term term)
{
    const char *name = scratch_text(loader, term.name, term.length);

    TRY(TAKEN(name));
    for (int k = 0; k < equation->stranger_count; k++)
        if (same_text(equation->strangers[k], name))
            return SVANTE_OK;
    if (equation->stranger_count < COUNT_OF(equation->strangers))
        equation->strangers[equation->stranger_count++] = name;
    return SVANTE_OK;
}

/* Blanks out a (+M) or (+species). An ion such as Fe(+2) or H(+) is neither. */
static svante_status cut_collider(struct loader *loader,
                                  struct equation *equation, char *text,
                                  struct side_reading *reading)
{
    for (char *open = strchr(text, '('); open; open = strchr(open + 1, '(')) {
        char *plus = open + 1 + strspn(open + 1, " "), *close = plus;

        if (*plus != '+')
            continue;
        for (int depth = 0; *close && (depth || *close != ')'); close++)
            depth += (*close == '(') - (*close == ')');

        const char *name = plus + 1 + strspn(plus + 1, " "), *end = close;

        while (end > name && end[-1] == ' ')
            end--;

        const struct term term =
            term_named(loader, name, (size_t)(end - name), 1);

        if (!*close ||
            (term.species == UNDECLARED && strspn(name, DIGITS) >= term.length))
            continue;
        if (reading->in_parentheses)
            return REFUSE_REACTION(loader, equation, "%s",
                                   "a side has two third bodies");
        if (term.species == UNDECLARED) {
            TRY(note_stranger(loader, equation, term));
            reading->stranger_count++;
        }
        reading->collider = term.species;
        reading->in_parentheses = true;
        memset(open, ' ', (size_t)(close - open) + 1);
    }
    return SVANTE_OK;
}

static svante_status add_term(struct loader *loader, struct equation *equation,
                              struct term term, struct side_reading *reading)
{
    if (term.species == UNDECLARED) {
        reading->stranger_count++;
        return note_stranger(loader, equation, term);
    }
    if (term.species == ANY_COLLIDER) {
        if (reading->collider != NO_COLLIDER || term.amount != 1)
            return REFUSE_REACTION(loader, equation, "%s",
                                   "a side has two third bodies");
        reading->collider = ANY_COLLIDER;
    } else if (!side_add(reading->side, term.species, term.amount)) {
        return REFUSE_REACTION(loader, equation,
                               "a side has more than %d species", MAX_TERMS);
    }
    return SVANTE_OK;
}

static svante_status read_side(struct loader *loader, struct equation *equation,
                               char *text, bool spaced,
                               struct side_reading *reading)
{
    TRY(cut_collider(loader, equation, text, reading));
    for (const char *at = text;; at++) {
        at += strspn(at, " ");
        if (!*at)
            return REFUSE_REACTION(loader, equation, "%s",
                                   "a species is missing");

        const struct term term = next_term(loader, at, spaced);

        TRY(add_term(loader, equation, term, reading));
        at = term.name + term.length;
        at += strspn(at, " ");
        if (!*at)
            break;
        if (*at != '+')
            return REFUSE_REACTION(loader, equation,
                                   "a + is missing before \"%.40s\"", at);
    }
    if (!reading->side->count && !reading->stranger_count)
        return REFUSE_REACTION(loader, equation, "%s", "a side has no species");
    return SVANTE_OK;
}

/* Ends the left side and returns the right. A name may hold an = too. */
static char *split_at_arrow(char *text, bool *reversible)
{
    static const char *const arrows[] = {" <=> ", " => ", " = ",
                                         "<=>",   "=>",   "="};

    for (int k = 0; k < COUNT_OF(arrows); k++) {
        char *arrow = strstr(text, arrows[k]);

        if (!arrow)
            continue;
        *reversible = strchr(arrows[k], '<') || !strchr(arrows[k], '>');
        *arrow = '\0';
        return arrow + strlen(arrows[k]);
    }
    return NULL;
}

svante_status equation_read(struct loader *loader, struct place place,
                            const char *text, bool spaced,
                            struct equation *equation)
{
    struct side_reading left = {&equation->reactants, NO_COLLIDER, false, 0};
    struct side_reading right = {&equation->products, NO_COLLIDER, false, 0};
    char copy[MAX_EQUATION_BYTES + 1];
    const size_t length = strlen(text);

    *equation = (struct equation){.text = text, .place = place};
    if (length > MAX_EQUATION_BYTES)
        return REFUSE_REACTION(loader, equation, "it is longer than %d bytes",
                               MAX_EQUATION_BYTES);
    memcpy(copy, text, length + 1);
    for (char *blank = copy; (blank = strpbrk(blank, "\t\n"));)
        *blank = ' ';

    char *products = split_at_arrow(copy, &equation->reversible);

    if (!products)
        return REFUSE_REACTION(loader, equation, "%s",
                               "it has no <=>, => or =");
    TRY(read_side(loader, equation, copy, spaced, &left));
    TRY(read_side(loader, equation, products, spaced, &right));
    equation->collider = left.collider;
    equation->in_parentheses = left.in_parentheses;
    equation->only_collider_is_strange =
        equation->stranger_count == 1 && left.stranger_count == 1 &&
        right.stranger_count == 1 && left.collider != ANY_COLLIDER;
    if (left.collider != right.collider ||
        left.in_parentheses != right.in_parentheses)
        return REFUSE_REACTION(loader, equation, "%s",
                               "the two sides differ in their third body");
    return SVANTE_OK;
}

static svante_status refuse_stranger(struct loader *loader,
                                     const struct equation *equation,
                                     const char *name)
{
    if (same_word(name, "HV"))
        return REFUSE_REACTION(loader, equation,
                               "photons (%s) are not supported", name);
    return REFUSE_REACTION(loader, equation, "species %.60s is not declared",
                           name);
}

svante_status equation_report_strangers(struct loader *loader,
                                        const struct equation *equation)
{
    for (int k = 0; k < equation->stranger_count; k++)
        TRY(carry_on(
            loader, refuse_stranger(loader, equation, equation->strangers[k])));
    return SVANTE_OK;
}

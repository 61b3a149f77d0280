/* Chemkin's keywords: of units, and of the lines below an equation. */
#include "mechanism/chemkin_reaction.h"

#include "core/number.h"
#include "core/text_reader.h"
#include "mechanism/fortran.h"
#include "mechanism/species.h"

static svante_status read_unit(struct loader *loader, struct place place,
                               const char *word, struct units *units)
{
    static const struct {
        const char *keyword, *unit;
        bool is_quantity;
    } known[] = {
        {"CAL", "cal/mol", false},        {"CALORIES", "cal/mol", false},
        {"KCALORIES", "kcal/mol", false}, {"JOULES", "J/mol", false},
        {"KJOULES", "kJ/mol", false},     {"KELVINS", "K", false},
        {"EVOLTS", "eV", false},          {"MOL", "mol", true},
        {"MOLES", "mol", true},           {"MOLECULES", "molec", true},
        {"MOLC", "molec", true}};
    const size_t length = strcspn(word, "/");
    const char *per = word + length + (word[length] == '/');

    for (int k = 0; k < COUNT_OF(known); k++)
        if (abbreviates(word, length, known[k].keyword) &&
            (!*per || same_word(per, "MOL") ||
             abbreviates(per, strlen(per), "MOLES")))
            return units_set(loader, place, units,
                             known[k].is_quantity ? "quantity"
                                                  : "activation-energy",
                             known[k].unit);
    /* It only sizes Chemkin's arrays. */
    if (abbreviates(word, strcspn(word, "="), "MAXSP"))
        return SVANTE_OK;
    return REFUSE(loader, place, "\"%.40s\" is not a supported unit", word);
}

svante_status chemkin_read_units(struct loader *loader, struct place place,
                                 char *text, struct units *units)
{
    for (const char *word = NULL; (word = text_next_word(&text));)
        TRY(read_unit(loader, place, word, units));
    return SVANTE_OK;
}

/* A comma separates numbers, unless it could be a decimal one. */
static void blank_commas(char *text)
{
    bool has_point = false;

    for (; *text; text++) {
        if (*text == ',' && (has_point || !strspn(text + 1, DIGITS)))
            *text = ' ';
        has_point = *text == '.' || (has_point && *text != ' ');
    }
}

static svante_status read_one_number(struct loader *loader, struct place place,
                                     const char *name, char *values,
                                     double *number)
{
    const char *word = values ? text_next_word(&values) : NULL;

    if (!word || text_next_word(&values))
        return REFUSE(loader, place, "%.60s needs one number between slashes",
                      name);
    return fortran_real(loader, place, name, word, number);
}

static svante_status read_order(struct loader *loader, struct place place,
                                const char *keyword, char *values,
                                struct draft *draft)
{
    const char *name = values ? text_next_word(&values) : NULL;
    const int species = name ? find_species(loader, name) : -1;
    double order = 0;

    if (species < 0)
        return REFUSE(loader, place,
                      "%s needs a declared species, not \"%.60s\"", keyword,
                      name ? name : "");
    TRY(read_one_number(loader, place, keyword, values, &order));
    return draft_set_order(loader, draft, species, order);
}

static const struct {
    const char *name, *counts;
    int fewest, most; /* nothing between them will do */
} keywords[KEYWORDS] = {[KEYWORD_LOW] = {"LOW", "3", 3, 3},
                        [KEYWORD_HIGH] = {"HIGH", "3", 3, 3},
                        [KEYWORD_TROE] = {"TROE", "3 or 4", 3, 4},
                        [KEYWORD_SRI] = {"SRI", "3 or 5", 3, 5},
                        [KEYWORD_REV] = {"REV", "3", 3, 3},
                        [KEYWORD_TCHEB] = {"TCHEB", "2", 2, 2},
                        [KEYWORD_PCHEB] = {"PCHEB", "2", 2, 2},
                        [KEYWORD_PLOG] = {"PLOG", "4", 4, 4},
                        [KEYWORD_CHEB] = {"CHEB", "some", 0, 0}};

static svante_status read_numbers(struct chemkin_reaction *reaction,
                                  struct place place, int keyword, char *values)
{
    struct loader *loader = reaction->loader;
    struct growing *numbers = &reaction->numbers[keyword];
    const char *name = keywords[keyword].name;
    int count = 0;

    if (numbers->used && keyword < KEYWORD_PLOG)
        return REFUSE(loader, place, "%s is given twice", name);
    if (values)
        blank_commas(values);
    for (const char *word = NULL; values && (word = text_next_word(&values));
         count++) {
        double number = 0;

        TRY(fortran_real(loader, place, name, word, &number));
        TRY(growing_append(numbers, &number, sizeof number, loader->message));
    }
    if (!count ||
        (keyword != KEYWORD_CHEB && count != keywords[keyword].fewest &&
         count != keywords[keyword].most))
        return REFUSE(loader, place,
                      "%s needs %s numbers between slashes, but has %d", name,
                      keywords[keyword].counts, count);
    return SVANTE_OK;
}

static svante_status refuse_unknown(struct loader *loader, struct place place,
                                    const char *name)
{
    static const char *const unsupported[] = {
        "LT",     "RLT",    "JAN",   "FIT1",    "TDEP",  "EXCI",
        "MOME",   "XSMI",   "HV",    "USRPROG", "LOWMX", "LOWSP",
        "TROEMX", "TROESP", "TSANG", "STICK",   "COV"};

    for (int k = 0; k < COUNT_OF(unsupported); k++)
        if (same_word(name, unsupported[k]))
            return REFUSE(loader, place, "the keyword %s is not supported",
                          unsupported[k]);
    return REFUSE(loader, place,
                  "\"%.60s\" is neither a declared species nor a supported "
                  "keyword",
                  name);
}

static svante_status read_item(struct chemkin_reaction *reaction,
                               struct place place, const char *name,
                               char *values)
{
    struct loader *loader = reaction->loader;
    struct share efficiency = {find_species(loader, name), 0};
    const size_t length = strlen(name);

    for (int k = 0; k < KEYWORDS; k++)
        if (same_word(name, keywords[k].name))
            return read_numbers(reaction, place, k, values);
    if (!values &&
        (same_word(name, "DUP") || abbreviates(name, length, "DUPLICATE"))) {
        reaction->forward.duplicate = true;
        return SVANTE_OK;
    }
    if (same_word(name, "FORD"))
        return read_order(loader, place, "FORD", values, &reaction->forward);
    if (same_word(name, "RORD"))
        return read_order(loader, place, "RORD", values, &reaction->reverse);
    if (values && abbreviates(name, length, "UNITS"))
        return chemkin_read_units(loader, place, values, &reaction->units);
    if (efficiency.species < 0)
        return refuse_unknown(loader, place, name);
    TRY(read_one_number(loader, place, name, values, &efficiency.amount));
    return growing_append(&reaction->efficiencies, &efficiency,
                          sizeof efficiency, loader->message);
}

svante_status chemkin_read_auxiliary(struct chemkin_reaction *reaction,
                                     struct chemkin_line line)
{
    for (;;) {
        char *name = NULL, *values = NULL;

        TRY(next_slashed(reaction->loader, line.place, &line.text, &name,
                         &values));
        if (!name)
            return SVANTE_OK;

        const svante_status status =
            read_item(reaction, line.place, name, values);

        /* A line of prose is one problem, not one a word. */
        TRY(values ? carry_on(reaction->loader, status) : status);
    }
}

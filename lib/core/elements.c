/* Standard atomic weights (IUPAC's, the conventional value where it gives an
 * interval), with deuterium, tritium and the electron. */
#include "core/elements.h"

#include "core/number.h"

/* The isotopes and the electron come last. */
#define NON_ELEMENTS 4

static const struct element standard[] = {
    {"H", 1.008},        {"He", 4.002602},
    {"Li", 6.94},        {"Be", 9.0121831},
    {"B", 10.81},        {"C", 12.011},
    {"N", 14.007},       {"O", 15.999},
    {"F", 18.998403163}, {"Ne", 20.1797},
    {"Na", 22.98976928}, {"Mg", 24.305},
    {"Al", 26.9815384},  {"Si", 28.085},
    {"P", 30.973761998}, {"S", 32.06},
    {"Cl", 35.45},       {"Ar", 39.95},
    {"K", 39.0983},      {"Ca", 40.078},
    {"Sc", 44.955908},   {"Ti", 47.867},
    {"V", 50.9415},      {"Cr", 51.9961},
    {"Mn", 54.938043},   {"Fe", 55.845},
    {"Co", 58.933194},   {"Ni", 58.6934},
    {"Cu", 63.546},      {"Zn", 65.38},
    {"Ga", 69.723},      {"Ge", 72.63},
    {"As", 74.921595},   {"Se", 78.971},
    {"Br", 79.904},      {"Kr", 83.798},
    {"Rb", 85.4678},     {"Sr", 87.62},
    {"Y", 88.90584},     {"Zr", 91.224},
    {"Nb", 92.90637},    {"Mo", 95.95},
    {"Ru", 101.07},      {"Rh", 102.90549},
    {"Pd", 106.42},      {"Ag", 107.8682},
    {"Cd", 112.414},     {"In", 114.818},
    {"Sn", 118.71},      {"Sb", 121.76},
    {"Te", 127.6},       {"I", 126.90447},
    {"Xe", 131.293},     {"Cs", 132.90545196},
    {"Ba", 137.327},     {"La", 138.90547},
    {"Ce", 140.116},     {"Pr", 140.90766},
    {"Nd", 144.242},     {"Sm", 150.36},
    {"Eu", 151.964},     {"Gd", 157.25},
    {"Tb", 158.925354},  {"Dy", 162.5},
    {"Ho", 164.930328},  {"Er", 167.259},
    {"Tm", 168.934218},  {"Yb", 173.045},
    {"Lu", 174.9668},    {"Hf", 178.49},
    {"Ta", 180.94788},   {"W", 183.84},
    {"Re", 186.207},     {"Os", 190.23},
    {"Ir", 192.217},     {"Pt", 195.084},
    {"Au", 196.96657},   {"Hg", 200.592},
    {"Tl", 204.38},      {"Pb", 207.2},
    {"Bi", 208.9804},    {"Th", 232.0377},
    {"Pa", 231.03588},   {"U", 238.02891},
    {"D", 2.0141017781}, {"Tr", 3.016049282},
    {"T", 3.016049282},  {"E", 5.485799088728283e-4}};

int find_element(const struct element *elements, int count, const char *symbol)
{
    for (int k = 0; k < count; k++)
        if (same_word(elements[k].name, symbol))
            return k;
    return -1;
}

const struct element *standard_element(const char *symbol)
{
    const int index = find_element(standard, COUNT_OF(standard), symbol);

    return index < 0 ? NULL : &standard[index];
}

const struct element *element_of_mass(double mass)
{
    const struct element *nearest = standard;

    for (const struct element *next = standard;
         next < standard + COUNT_OF(standard) - NON_ELEMENTS; next++)
        if (fabs(next->mass - mass) < fabs(nearest->mass - mass))
            nearest = next;
    return fabs(nearest->mass - mass) < (mass < 20 ? 0.015 : 0.07) ? nearest
                                                                   : NULL;
}

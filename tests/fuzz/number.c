/* A number, which has to come back from its own text. */
#include "core/number.h"

#include "fuzz/target.h"

const char *const target_name = "number";

bool try_input(const char *bytes, size_t size)
{
    double real = 0, again = 0;
    int64_t integer = 0;
    const bool is_real = parse_real(bytes, &real);

    (void)size;
    if (parse_integer(bytes, &integer))
        REQUIRE(is_real && real == (double)integer);
    if (is_real && isfinite(real))
        REQUIRE(parse_real(format_real(real).text, &again) && again == real);
    return is_real;
}

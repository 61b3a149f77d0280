/* Numbers that are real or complex, and the factors of shift I - J in them. */
#ifndef SVANTE_ODE_PAIR_MATH_H
#define SVANTE_ODE_PAIR_MATH_H

/* Columns that are read before any is written, to overlap their latency. */
#define COLUMN_BLOCK 4

/* The second part of a real number is never used. */
struct pair {
    real re, im;
};

struct factors {
    bool imaginary; /* a constant, so that it costs nothing */
    bool exchanged;
    real *re, *im; /* the matrix, then its inverse pivots */
    real *exchanges;
    /* A structured model's finding: the determinant is negative, so something
     * grows faster than the shift, and the step would damp it instead. */
    mask outrun;
};

HOT struct pair pair_load(bool imaginary, const real *re, const real *im,
                          int at)
{
    const struct pair pair = {re[at], imaginary ? im[at] : splat(0)};

    return pair;
}

HOT void pair_store(bool imaginary, real *re, real *im, int at,
                    struct pair pair)
{
    re[at] = pair.re;
    if (imaginary)
        im[at] = pair.im;
}

HOT struct pair entry_of(const struct factors *factors, int at)
{
    return pair_load(factors->imaginary, factors->re, factors->im, at);
}

HOT void set_entry(const struct factors *factors, int at, struct pair pair)
{
    pair_store(factors->imaginary, factors->re, factors->im, at, pair);
}

HOT struct pair pair_product(bool imaginary, struct pair a, struct pair b)
{
    const struct pair product = {imaginary ? a.re * b.re - a.im * b.im
                                           : a.re * b.re,
                                 a.re * b.im + a.im * b.re};

    return product;
}

/* from - a b */
HOT struct pair pair_reduce(bool imaginary, struct pair from, struct pair a,
                            struct pair b)
{
    from.re -= a.re * b.re;
    if (imaginary) {
        from.re += a.im * b.im;
        from.im = from.im - a.re * b.im - a.im * b.re;
    }
    return from;
}

HOT real pair_size(bool imaginary, struct pair pair)
{
    return imaginary ? real_abs(pair.re) + real_abs(pair.im)
                     : real_abs(pair.re);
}

HOT struct pair pair_inverse(bool imaginary, struct pair pair)
{
    if (!imaginary) {
        pair.re = real_inverse(pair.re);
        return pair;
    }

    /* Scaled, since the square of an inverse step can overflow. */
    const real scale = real_inverse(pair_size(true, pair));
    const real re = pair.re * scale, im = pair.im * scale;
    const real norm = scale * real_inverse(re * re + im * im);

    pair.re = re * norm;
    pair.im = -im * norm;
    return pair;
}

#endif

// The type real of the formula headers, on the GPU: a few scalars in one
// thread's registers, which share each coefficient that is loaded. real.h is
// the CPU's counterpart and describes the operations.
#pragma once

#include "core/portable.h"

constexpr int PACK = 4;

template <class T> struct Pack {
    T lane[PACK];
};

#define FOR_EACH_LANE(i) \
    UNROLL               \
    for (int i = 0; i < PACK; i++)

#define RETURN_LANES(expression)     \
    Pack<T> result;                  \
    FOR_EACH_LANE (i)                \
        result.lane[i] = expression; \
    return result

// Keeps a plain number, such as 2, out of the deduction of T.
template <class T> struct Same {
    using type = T;
};

#define PACK_OPERATOR(op)                                            \
    template <class T> HOT Pack<T> operator op(Pack<T> a, Pack<T> b) \
    {                                                                \
        RETURN_LANES(a.lane[i] op b.lane[i]);                        \
    }                                                                \
    template <class T>                                               \
    HOT Pack<T> operator op(Pack<T> a, typename Same<T>::type b)     \
    {                                                                \
        RETURN_LANES(a.lane[i] op b);                                \
    }

PACK_OPERATOR(+)
PACK_OPERATOR(-)
PACK_OPERATOR(*)

template <class T> HOT Pack<T> splat(T value)
{
    RETURN_LANES(value);
}

template <class T>
HOT Pack<T> if_less(Pack<T> a, Pack<T> b, Pack<T> then, Pack<T> otherwise)
{
    RETURN_LANES(a.lane[i] < b.lane[i] ? then.lane[i] : otherwise.lane[i]);
}

template <class T> HOT Pack<T> real_min(Pack<T> a, Pack<T> b)
{
    RETURN_LANES(fmin(a.lane[i], b.lane[i]));
}

template <class T> HOT Pack<T> with_sign(T size, Pack<T> sign)
{
    RETURN_LANES(copysign(size, sign.lane[i]));
}

template <class T> HOT T add_product(T sum, Pack<T> a, Pack<T> b)
{
    FOR_EACH_LANE (i)
        sum = fma(a.lane[i], b.lane[i], sum);
    return sum;
}

template <class T> HOT T sum_of(T sum)
{
    return sum;
}

HOT float lone_product(float a, float b)
{
    return __fmul_rn(a, b);
}

HOT double lone_product(double a, double b)
{
    return __dmul_rn(a, b);
}

template <class T> HOT T multiply_add(T a, T b, T c)
{
    return fma(a, b, c);
}

// Under -ftz the compiler would spend a second instruction on saturating.
HOT float positive_difference(float a, float b)
{
    float difference;

    asm("sub.ftz.sat.f32 %0, %1, %2;" : "=f"(difference) : "f"(a), "f"(b));
    return difference;
}

// a b + c, but at most 1.
HOT float saturated_multiply_add(float a, float b, float c)
{
    float sum;

    asm("fma.rn.ftz.sat.f32 %0, %1, %2, %3;"
        : "=f"(sum)
        : "f"(a), "f"(b), "f"(c));
    return sum;
}

// In float these are single instructions, good to about 2^-22.
template <class T> HOT Pack<T> real_rsqrt(Pack<T> x)
{
    RETURN_LANES(sizeof(T) == 4 ? rsqrtf(float(x.lane[i]))
                                : T(rsqrt(double(x.lane[i]))));
}

template <class T> HOT Pack<T> real_reciprocal(Pack<T> x)
{
    RETURN_LANES(sizeof(T) == 4 ? T(__fdividef(1.0f, float(x.lane[i])))
                                : 1 / x.lane[i]);
}

template <class T> HOT Pack<T> real_exp2(Pack<T> x)
{
    RETURN_LANES(exp2(x.lane[i]));
}

template <class T> HOT Pack<T> real_log(Pack<T> x)
{
    RETURN_LANES(sizeof(T) == 4 ? __logf(float(x.lane[i])) : log(x.lane[i]));
}

HOT void real_sincospi(Pack<float> x, Pack<float> *sine, Pack<float> *cosine)
{
    FOR_EACH_LANE (i)
        __sincosf(float(M_PI) * x.lane[i], &sine->lane[i], &cosine->lane[i]);
}

HOT void real_sincospi(Pack<double> x, Pack<double> *sine, Pack<double> *cosine)
{
    FOR_EACH_LANE (i)
        sincospi(x.lane[i], &sine->lane[i], &cosine->lane[i]);
}

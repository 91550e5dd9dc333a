/* interval.c: the confidence interval of a mean. */
#include "report/report.h"

#include <math.h>

#define CONFIDENCE 0.95

/* P(|T| < sqrt(freedom) tan(angle)) for Student's T. With whole degrees of freedom this is a finite
 * series in the cosine of the angle. */
static double central_probability(double angle, uint32_t freedom)
{
    bool is_odd = freedom % 2;
    double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;
    for (uint32_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

static double critical_value(uint32_t freedom)
{
    double low = 0, high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(central_probability(middle, freedom) < CONFIDENCE ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(low);
}

report_interval report_mean_interval(const double *samples, uint32_t count)
{
    assert(count >= 2);
    double mean = 0, squares = 0;
    for (uint32_t i = 0; i < count; i++)
        mean += samples[i];
    mean /= count;
    for (uint32_t i = 0; i < count; i++)
        squares += (samples[i] - mean) * (samples[i] - mean);
    double margin = critical_value(count - 1) * sqrt(squares / (count - 1) / count);
    return (report_interval){mean - margin, mean + margin};
}

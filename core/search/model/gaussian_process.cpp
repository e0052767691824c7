#include "core/search/model/gaussian_process.hpp"

#include <LBFGSB.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <numeric>

// Rasmussen and Williams, "Gaussian Processes for Machine Learning", algorithm 2.1 and equation 5.9.
namespace train {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

constexpr double kLeastNoise = 1e-8;
// Fitting takes cubic time. The kernel is fitted to this many trials, and then conditioned on all.
constexpr std::size_t kMaxFittedTrials = 60;

// The priors: each number's likeliest value, and the deviation of its logarithm. They were chosen on the objectives in
// tests/bench/more_objectives.py.
constexpr double kUsualLength = 0.35;
constexpr double kUsualLengthOfCategories = 1.5;
constexpr double kSpreadOfLength = 0.8;
constexpr double kSpreadOfVariance = 1.5;
constexpr double kUsualNoise = 1e-4;
constexpr double kSpreadOfNoise = 3;
// How far the value that is expected of an unknown place lies from the mean towards the worst.
constexpr double kPessimism = 0.75;

using Objective = std::function<double(const Vector& x, Vector& gradient)>;

// The lowest value that L-BFGS-B finds within the bounds. `x` starts it, and becomes the place of that value.
double minimize(const Objective& objective, Vector& x, const Vector& lower, const Vector& upper, int iterations) {
  LBFGSpp::LBFGSBParam<double> settings;
  settings.max_iterations = iterations;
  settings.past = 1;
  settings.delta = 1e-4;
  settings.max_linesearch = 10;

  double lowest = std::numeric_limits<double>::infinity();
  auto remembering = [&](const Vector& at, Vector& gradient) {
    const double value = objective(at, gradient);
    if (value < lowest) {
      lowest = value;
      x = at;
    }
    return value;
  };
  Vector moving = x;
  double last = 0;
  try {
    LBFGSpp::LBFGSBSolver<double>(settings).minimize(remembering, moving, last, lower, upper);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the library throws once it can go no further
  }
  return lowest;
}

// The kernel's value at a squared distance, and its derivative by that.
struct Matern {
  explicit Matern(double squared_distance) {
    const double root = std::sqrt(5 * squared_distance);
    const double decay = std::exp(-root);
    value = (1 + root + root * root / 3) * decay;
    slope = -5.0 / 6 * (1 + root) * decay;
  }
  double value;
  double slope;
};

struct Kernel {
  // `logarithms` are those of each side's length, of the variance, and of the noise.
  Kernel(const Vector& logarithms, const std::vector<bool>& categorical_sides)
      : is_categorical(categorical_sides),
        weights((-2 * logarithms.head(logarithms.size() - 2)).array().exp()),
        variance(std::exp(logarithms[logarithms.size() - 2])),
        noise(std::exp(logarithms[logarithms.size() - 1])) {}

  [[nodiscard]] double squared_gap(const double* a, const double* b, Index side) const {
    const double gap = a[side] - b[side];
    return weights[side] * (is_categorical[static_cast<std::size_t>(side)] ? static_cast<double>(gap != 0) : gap * gap);
  }

  [[nodiscard]] Matern between(const double* a, const double* b) const {
    double squared_distance = 0;
    for (Index side = 0; side < weights.size(); ++side) squared_distance += squared_gap(a, b, side);
    return Matern(squared_distance);
  }

  // Each column of `a` and of `b` is a position.
  [[nodiscard]] Matrix covariance(const Matrix& a, const Matrix& b) const {
    Matrix result(a.cols(), b.cols());
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < a.cols(); ++i) result(i, j) = variance * between(a.col(i).data(), b.col(j).data()).value;
    }
    return result;
  }

  // Only its lower half is filled, and that of `slopes`.
  [[nodiscard]] Matrix noisy_covariance(const Matrix& x, Matrix& slopes) const {
    Matrix result = Matrix::Zero(x.cols(), x.cols());
    slopes = result;
    for (Index j = 0; j < x.cols(); ++j) {
      result(j, j) = variance + noise + kLeastNoise * variance;
      for (Index i = j + 1; i < x.cols(); ++i) {
        const auto matern = between(x.col(i).data(), x.col(j).data());
        result(i, j) = variance * matern.value;
        slopes(i, j) = variance * matern.slope;
      }
    }
    return result;
  }

  std::vector<bool> is_categorical;
  Vector weights;
  double variance;
  double noise;
};

// The negative logarithm of the marginal likelihood, but for a constant.
double misfit(const Kernel& kernel, const Matrix& x, const Vector& y, Vector& gradient) {
  Matrix slopes;
  const Matrix covariance = kernel.noisy_covariance(x, slopes);
  const Eigen::LLT<Matrix> cholesky(covariance);
  const Matrix inverse = cholesky.solve(Matrix::Identity(x.cols(), x.cols()));
  const Vector alpha = inverse * y;

  const Index sides = kernel.weights.size();
  gradient.setZero();
  for (Index j = 0; j < x.cols(); ++j) {
    const double own_weight = (inverse(j, j) - alpha[j] * alpha[j]) / 2;
    gradient[sides] += own_weight * kernel.variance * (1 + kLeastNoise);
    gradient[sides + 1] += own_weight * kernel.noise;
    for (Index i = j + 1; i < x.cols(); ++i) {
      const double weight = inverse(i, j) - alpha[i] * alpha[j];
      gradient[sides] += weight * covariance(i, j);
      for (Index side = 0; side < sides; ++side) {
        gradient[side] -= 2 * weight * slopes(i, j) * kernel.squared_gap(x.col(i).data(), x.col(j).data(), side);
      }
    }
  }
  return y.dot(alpha) / 2 + cholesky.matrixLLT().diagonal().array().log().sum();
}

struct Fit {
  Vector logarithms;
  double misfit = 0;
};

// The likeliest kernel, under a log-normal prior on each of its numbers.
Fit fit_kernel(const Matrix& x, const Vector& y, const std::vector<bool>& is_categorical) {
  const Index sides = x.rows();
  Vector centre = Vector::Constant(sides + 2, std::log(kUsualLength));
  Vector spread = Vector::Constant(sides + 2, kSpreadOfLength);
  Vector lower = Vector::Constant(sides + 2, std::log(0.01));
  Vector upper = Vector::Constant(sides + 2, std::log(100.0));
  for (Index side = 0; side < sides; ++side) {
    if (is_categorical[static_cast<std::size_t>(side)]) centre[side] = std::log(kUsualLengthOfCategories);
  }
  centre.tail(2) << 0, std::log(kUsualNoise);
  spread.tail(2) << kSpreadOfVariance, kSpreadOfNoise;
  lower[sides + 1] = std::log(kLeastNoise);
  upper.tail(2) << std::log(1e4), 0;

  const auto objective = [&](const Vector& logarithms, Vector& gradient) {
    const double of_data = misfit(Kernel(logarithms, is_categorical), x, y, gradient);
    const Vector deviations = (logarithms - centre).cwiseQuotient(spread);
    gradient += deviations.cwiseQuotient(spread);
    return of_data + deviations.squaredNorm() / 2;
  };
  constexpr int kIterations = 25;
  Fit fit{.logarithms = centre};
  // From too little noise, the fit explains real noise by short lengths.
  fit.logarithms[sides + 1] = std::log(1e-2);
  fit.misfit = minimize(objective, fit.logarithms, lower, upper, kIterations);
  return fit;
}

// The values as the model sees them.
struct Warped {
  Vector values;
  // For each, the logarithm of the warp's derivative, by which fits to different warps can be compared.
  Vector log_slopes;
};

// A few diverged trials would otherwise leave the good ones all alike. `softness` is in units of the median's distance
// from the best value: the smaller it is, the more the bad values are pressed together.
Warped warp(const std::vector<double>& values, double softness) {
  auto sorted = values;
  std::ranges::sort(sorted);
  const double best = sorted.front();
  const double middle = sorted[sorted.size() / 2];
  const double unit = (middle > best ? middle : sorted.back()) - best;

  const Vector shifted = (Eigen::Map<const Vector>(values.data(), std::ssize(values)).array() - best) / unit + softness;
  Vector warped = shifted.array().log();
  const double deviation = std::sqrt((warped.array() - warped.mean()).square().mean());
  // Where nothing is known, the model expects a poor value rather than a middling one, which keeps it off the corners.
  const double expected = warped.mean() + kPessimism * (warped.maxCoeff() - warped.mean());
  return {.values = (warped.array() - expected) / deviation, .log_slopes = -(shifted * deviation).array().log()};
}

// The best third, and others evenly from the rest.
std::vector<Index> trials_to_fit(const std::vector<double>& values) {
  std::vector<Index> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= kMaxFittedTrials) return order;

  std::ranges::stable_sort(order, {}, [&](Index index) { return values[static_cast<std::size_t>(index)]; });
  constexpr std::size_t kBest = kMaxFittedTrials / 3;
  std::vector<Index> chosen(order.begin(), order.begin() + kBest);
  for (std::size_t step = 1; step <= kMaxFittedTrials - kBest; ++step) {
    chosen.push_back(order[kBest - 1 + step * (order.size() - kBest) / (kMaxFittedTrials - kBest)]);
  }
  return chosen;
}

Matrix as_columns(const std::vector<GaussianProcess::Position>& positions, Index sides) {
  Matrix matrix(sides, std::ssize(positions));
  for (Index column = 0; column < matrix.cols(); ++column) {
    matrix.col(column) = Eigen::Map<const Vector>(positions[static_cast<std::size_t>(column)].data(), sides);
  }
  return matrix;
}

// log(z Phi(z) + phi(z)) and its derivative: the expected improvement, for a unit deviation and a mean that is z below
// the best. Far out it follows the asymptote, where the sum would underflow.
struct LogImprovement {
  explicit LogImprovement(double z) {
    constexpr double kFarOut = -20;
    const double log_density = -z * z / 2 - std::log(2 * std::numbers::pi) / 2;
    if (z < kFarOut) {
      value = log_density - 2 * std::log(-z);
      slope = -z - 2 / z;
      return;
    }
    const double probability = std::erfc(-z / std::numbers::sqrt2) / 2;
    const double improvement = z * probability + std::exp(log_density);
    value = std::log(improvement);
    slope = probability / improvement;
  }
  double value = 0;
  double slope = 0;
};

}  // namespace

struct GaussianProcess::Model {
  Model(Kernel fitted, Matrix positions, const Vector& values) : kernel(std::move(fitted)), x(std::move(positions)) {
    Matrix slopes;
    cholesky.compute(kernel.noisy_covariance(x, slopes));
    alpha = cholesky.solve(values);
    // With noise, the lowest value was partly luck.
    best = (values - kernel.noise * alpha).minCoeff();
  }

  [[nodiscard]] double deviation(double explained_variance, double exploration) const {
    return exploration * std::sqrt(std::max(kernel.variance - explained_variance, kLeastNoise * kLeastNoise));
  }

  Kernel kernel;
  Matrix x;
  Eigen::LLT<Matrix> cholesky;
  Vector alpha;
  double best = 0;
};

GaussianProcess::GaussianProcess(const Data& data) {
  const auto sides = std::ssize(data.is_categorical);
  const Matrix x = as_columns(data.positions, sides);
  const auto fitted = trials_to_fit(data.values);

  Fit best_fit{.misfit = std::numeric_limits<double>::infinity()};
  Vector y;
  for (const double softness : {100.0, 1.0, 0.1}) {
    const auto warped = warp(data.values, softness);
    auto fit = fit_kernel(x(Eigen::all, fitted), warped.values(fitted), data.is_categorical);
    fit.misfit -= warped.log_slopes(fitted).sum();
    if (y.size() > 0 && !(fit.misfit < best_fit.misfit)) continue;
    best_fit = fit;
    y = warped.values;
  }

  const Kernel kernel(best_fit.logarithms, data.is_categorical);
  model_ = std::make_unique<Model>(kernel, x, y);
  if (data.pending.empty()) return;

  const Matrix pending = as_columns(data.pending, sides);
  Matrix all_x(sides, x.cols() + pending.cols());
  all_x << x, pending;
  Vector all_y(all_x.cols());
  all_y << y, kernel.covariance(pending, x) * model_->alpha;
  model_ = std::make_unique<Model>(kernel, all_x, all_y);
}

GaussianProcess::~GaussianProcess() = default;

std::vector<double> GaussianProcess::score(const std::vector<Position>& positions, double exploration) const {
  if (positions.empty()) return {};  // Eigen's solver would refer to the first element
  const auto& model = *model_;
  Matrix covariance = model.kernel.covariance(model.x, as_columns(positions, model.x.rows()));
  const Vector means = covariance.transpose() * model.alpha;
  model.cholesky.matrixL().solveInPlace(covariance);

  std::vector<double> scores;
  for (Index column = 0; column < covariance.cols(); ++column) {
    const double deviation = model.deviation(covariance.col(column).squaredNorm(), exploration);
    const double score = std::log(deviation) + LogImprovement((model.best - means[column]) / deviation).value;
    scores.push_back(std::isnan(score) ? std::numeric_limits<double>::lowest() : score);
  }
  return scores;
}

GaussianProcess::Position GaussianProcess::climb(const Position& start, const std::vector<std::size_t>& free_sides,
                                                 double exploration) const {
  const auto& model = *model_;
  const auto& kernel = model.kernel;
  Vector position = Eigen::Map<const Vector>(start.data(), std::ssize(start));

  const auto negative_score = [&](const Vector& free, Vector& gradient) {
    position(free_sides) = free;
    Vector covariance(model.x.cols());
    Vector slopes(model.x.cols());
    for (Index trial = 0; trial < model.x.cols(); ++trial) {
      const auto matern = kernel.between(position.data(), model.x.col(trial).data());
      covariance[trial] = kernel.variance * matern.value;
      slopes[trial] = kernel.variance * matern.slope;
    }
    const Vector solved = model.cholesky.solve(covariance);
    const double deviation = model.deviation(covariance.dot(solved), exploration);
    const double z = (model.best - covariance.dot(model.alpha)) / deviation;
    const LogImprovement improvement(z);

    // The score's derivative by each trial's covariance, through the mean and through the deviation.
    const double by_deviation = (1 - improvement.slope * z) / deviation;
    const Vector by_covariance =
        -improvement.slope / deviation * model.alpha - by_deviation * exploration * exploration / deviation * solved;
    const Vector by_distance = by_covariance.cwiseProduct(slopes);
    const Vector by_position = 2 * kernel.weights.cwiseProduct(position * by_distance.sum() - model.x * by_distance);
    gradient = -by_position(free_sides);
    return -std::log(deviation) - improvement.value;
  };

  constexpr int kIterations = 20;
  Vector free = position(free_sides);
  minimize(negative_score, free, Vector::Zero(free.size()), Vector::Ones(free.size()), kIterations);
  position(free_sides) = free;
  return {position.begin(), position.end()};
}

}  // namespace train

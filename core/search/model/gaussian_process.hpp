#pragma once

#include <memory>
#include <vector>

namespace train {

// A model of an objective over the unit cube, which is to be minimised. It has a Matérn 5/2 kernel with a length for
// each side. Eigen stays behind this header, since it is slow to compile.
class GaussianProcess {
 public:
  using Position = std::vector<double>;

  struct Data {
    // For each side, whether its coordinates can only be equal or differ.
    std::vector<bool> is_categorical;
    std::vector<Position> positions;
    std::vector<double> values;
    // Trials that have no value yet. The model expects what it predicts of them, so nothing is gained near them.
    std::vector<Position> pending;
  };

  // Fits the kernel. There must be at least two different values.
  explicit GaussianProcess(const Data& data);
  ~GaussianProcess();

  // For each position, the logarithm of the improvement that is expected there.
  // `exploration`, from 0 to 1, scales the model's uncertainty.
  [[nodiscard]] std::vector<double> score(const std::vector<Position>& positions, double exploration) const;
  // The position near `start` that has the highest score. Only the `free_sides` are changed.
  [[nodiscard]] Position climb(const Position& start, const std::vector<std::size_t>& free_sides,
                               double exploration) const;

 private:
  struct Model;
  std::unique_ptr<Model> model_;
};

}  // namespace train

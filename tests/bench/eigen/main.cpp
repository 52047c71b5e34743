// The yardstick for values. It prints the seconds of one 2048³ float product on all cores.
#include <chrono>
#include <iostream>

#include <Eigen/Core>

int main() {
  constexpr Eigen::Index side = 2048;
  const Eigen::MatrixXf a = Eigen::MatrixXf::Random(side, side);
  const Eigen::MatrixXf b = Eigen::MatrixXf::Random(side, side);
  const auto start = std::chrono::steady_clock::now();
  const Eigen::MatrixXf product = a * b;
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::cout << seconds.count() << "\n";
  return product.allFinite() ? 0 : 1;
}

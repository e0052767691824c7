#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "core/backend/backend.hpp"

// Joins a backend's four parts: its typed settings, its facts, its render function and its service.
namespace train {

// A service that knows facts which shape a job's manifest, such as the operator that a cluster has.
// Default-constructed `Facts` are what an offline dry run assumes.
template <typename Facts>
class DiscoveringService : public JobService {
 public:
  virtual Facts discover(const Job& job, Notices& notices) = 0;
};

// For a backend whose manifest does not depend on anything that the service knows.
struct NoFacts {
  bool operator==(const NoFacts&) const = default;
};

// What Backend::configure returns. `Facts` must be comparable, so that a change can be noticed.
template <typename Settings, typename Facts = NoFacts>
class TypedBackend : public ConfiguredBackend {
 public:
  static constexpr bool kHasFacts = !std::is_same_v<Facts, NoFacts>;
  using Service = std::conditional_t<kHasFacts, DiscoveringService<Facts>, JobService>;
  using Render = std::conditional_t<kHasFacts, Plan (*)(const Job&, const Settings&, const Facts&),
                                    Plan (*)(const Job&, const Settings&)>;
  // The settings and the context outlive the service.
  using Connect = std::unique_ptr<Service> (*)(const Settings&, Context&);

  TypedBackend(Settings settings, Render render_job, Connect connect, Context& context)
      : settings_(std::move(settings)), render_(render_job), connect_(connect), context_(context) {}

  [[nodiscard]] Plan render(const Job& job) const override {
    if constexpr (kHasFacts) {
      return render_(job, settings_, facts_);
    } else {
      return render_(job, settings_);
    }
  }

  bool discover(const Job& job, Notices& notices) override {
    if constexpr (kHasFacts) {
      const Facts assumed = facts_;
      facts_ = service().discover(job, notices);
      return facts_ != assumed;
    } else {
      return false;
    }
  }

  Service& service() override {
    if (!service_) service_ = connect_(settings_, context_);
    return *service_;
  }

 protected:
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  Settings settings_;
  Facts facts_{};
  Render render_;
  Connect connect_;
  Context& context_;
  std::unique_ptr<Service> service_;
};

}  // namespace train

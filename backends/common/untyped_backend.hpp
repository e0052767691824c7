#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/context.hpp"

// For backends that still read their settings by key. See typed_backend.hpp for the form to move to.
namespace train {

class UntypedService : public JobService {
 public:
  virtual void discover(const Job& job, SettingValues& settings, Notices& notices) = 0;
};

class UntypedBackend : public Backend {
 public:
  [[nodiscard]] virtual Plan render(const Job& job, const SettingValues& settings) const = 0;
  [[nodiscard]] virtual std::unique_ptr<JobService> connect(const SettingValues& settings, Context& context) const = 0;

  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues& values,
                                                             Context& context) const override {
    return std::make_unique<Configured>(*this, values, context);
  }

 private:
  class Configured : public ConfiguredBackend {
   public:
    Configured(const UntypedBackend& backend, SettingValues values, Context& context)
        : backend_(backend), values_(std::move(values)), context_(context) {}

    [[nodiscard]] Plan render(const Job& job) const override { return backend_.render(job, values_); }

    bool discover(const Job& job, Notices& notices) override {
      const auto before = values_;
      if (auto* untyped = dynamic_cast<UntypedService*>(&service())) untyped->discover(job, values_, notices);
      return values_ != before;
    }

    JobService& service() override {
      if (!service_) service_ = backend_.connect(values_, context_);
      return *service_;
    }

   private:
    const UntypedBackend& backend_;
    SettingValues values_;
    Context& context_;
    std::unique_ptr<JobService> service_;
  };
};

}  // namespace train

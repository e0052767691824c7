#include "core/http/streams.hpp"

#include "core/http/transfer.hpp"
#include "core/os/signals.hpp"

namespace train {

Stream::Stream(Streams& streams, const Request& request)
    : multi_(streams.multi_), transfer_(std::make_unique<Transfer>()) {
  transfer_->prepare(request, true);
  curl_easy_setopt(transfer_->handle(), CURLOPT_PRIVATE, this);
  curl_multi_add_handle(multi_, transfer_->handle());
}

Stream::~Stream() { curl_multi_remove_handle(multi_, transfer_->handle()); }

Streams::Streams() : multi_(curl_multi_init()) {}
Streams::~Streams() { curl_multi_cleanup(multi_); }

void Streams::pump(Milliseconds timeout) {
  int count = 0;
  curl_multi_poll(multi_, nullptr, 0, static_cast<int>(timeout.count()), nullptr);
  throw_if_interrupted();
  curl_multi_perform(multi_, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    Stream* stream = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &stream);
    stream->ended_ = true;
    try {
      stream->response_ = stream->transfer_->finish(message->data.result);
    } catch (const ConnectionError&) {
      stream->response_.reset();  // its owner opens a new one
    }
  }
}

}  // namespace train

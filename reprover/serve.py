# /// script
# requires-python = ">=3.10"
# dependencies = ["torch>=2.4", "transformers>=4.45", "sentencepiece"]
# ///
"""Serves ReProver's tactic generator and premise retriever through an OpenAI-compatible API.

They are T5 models, which the usual servers do not run. /v1/completions returns `n` beams, each with its summed
log-probability as a one-entry `token_logprobs`. /v1/embeddings returns the retriever's unit vectors.
"""

import argparse
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForTextEncoding, AutoTokenizer

MAX_INPUT = 2048
MAX_OUTPUT = 512
MAX_BEAMS = 256
MAX_TEXTS = 256
MAX_BODY = 4 * 2**20
EMBEDDING_BATCH = 8


class Refusal(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


def integer(body, name, usual, most):
    value = usual if body.get(name) is None else body[name]
    if type(value) is not int or not 1 <= value <= most:
        raise Refusal(400, f"`{name}` must be a whole number from 1 to {most}.")
    return value


class Model:
    def __init__(self, name, loader, device):
        self.name = name
        # A state ends with its goal, and the best premises stand next to it, so it is the front that may be lost.
        self.tokenizer = AutoTokenizer.from_pretrained(name, truncation_side="left")
        self.network = loader.from_pretrained(name).to(device).eval()

    def encode(self, texts):
        return self.tokenizer(texts, padding=True, truncation=True, max_length=MAX_INPUT, return_tensors="pt").to(self.network.device)

    def check(self, body):
        if body.get("model") != self.name:
            raise Refusal(404, f"The model {body.get('model')} does not exist on this path; {self.name} does.")


def complete(generator, body):
    if not isinstance(body.get("prompt"), str):
        raise Refusal(400, "`prompt` must be a string.")
    width = integer(body, "n", 1, MAX_BEAMS)
    limit = min(integer(body, "max_tokens", MAX_OUTPUT, 2**31), MAX_OUTPUT)
    inputs = generator.encode([body["prompt"]])
    search = {"num_beams": width, "num_return_sequences": width, "length_penalty": 0.0, "early_stopping": False} if width > 1 else {"num_beams": 1}
    network = generator.network
    output = network.generate(**inputs, **search, max_new_tokens=limit, do_sample=False, output_scores=True, return_dict_in_generate=True)
    # One beam is greedy decoding, which reports no score of its own.
    scores = output.sequences_scores if width > 1 else network.compute_transition_scores(output.sequences, output.scores, normalize_logits=True).sum(dim=1)
    choices, written = [], 0
    for index, (tokens, score) in enumerate(zip(output.sequences[:, 1:].tolist(), scores.tolist())):
        ended = generator.tokenizer.eos_token_id in tokens
        written += tokens.index(generator.tokenizer.eos_token_id) + 1 if ended else len(tokens)
        text = generator.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        choices.append({"index": index, "text": text, "logprobs": {"token_logprobs": [score]}, "finish_reason": "stop" if ended else "length"})
    read = inputs.input_ids.shape[1]
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {"object": "text_completion", "model": generator.name, "choices": choices, "usage": usage}


def embed(retriever, body):
    texts = [body["input"]] if isinstance(body.get("input"), str) else body.get("input")
    if not isinstance(texts, list) or not 1 <= len(texts) <= MAX_TEXTS or not all(isinstance(text, str) for text in texts):
        raise Refusal(400, f"`input` must be a string, or a list of 1 to {MAX_TEXTS} strings.")
    vectors, read = [], 0
    for start in range(0, len(texts), EMBEDDING_BATCH):
        inputs = retriever.encode(texts[start : start + EMBEDDING_BATCH])
        mask = inputs.attention_mask.unsqueeze(2)
        mean = (retriever.network(**inputs).last_hidden_state * mask).sum(dim=1) / mask.sum(dim=1)
        vectors += torch.nn.functional.normalize(mean, dim=1).tolist()
        read += int(mask.sum())
    data = [{"object": "embedding", "index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return {"object": "list", "model": retriever.name, "data": data, "usage": {"prompt_tokens": read, "total_tokens": read}}


def handler_for(routes):
    turn = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/v1/models":
                return self.refuse(404, "There is no such page.")
            self.answer(200, {"object": "list", "data": [{"id": name, "object": "model"} for name in dict.fromkeys(model.name for model, _ in routes.values())]})

        def do_POST(self):
            try:
                body = self.read_body()
                if self.path not in routes:
                    raise Refusal(404, f"This server has only {' and '.join(routes)}; set the endpoint's format to reprover or reprover-premises.")
                model, run = routes[self.path]
                model.check(body)
                with turn, torch.inference_mode():
                    result = run(model, body)
                self.answer(200, result, stream=body.get("stream") is True)
            except Refusal as refusal:
                self.refuse(refusal.status, str(refusal))
            except RuntimeError as error:
                self.refuse(500, str(error))

        def read_body(self):
            length = self.headers.get("Content-Length", "")
            if not length.isdecimal() or int(length) > MAX_BODY:
                raise Refusal(413, f"The body must state its length, and be at most {MAX_BODY // 2**20} MB.")
            raw = self.rfile.read(int(length))
            # A web page cannot send this type to another origin without asking first.
            if self.headers.get_content_type() != "application/json":
                raise Refusal(415, "The content type must be application/json.")
            try:
                body = json.loads(raw)
            except ValueError:
                body = None
            if not isinstance(body, dict):
                raise Refusal(400, "The body must be a JSON object.")
            return body

        def refuse(self, status, message):
            self.answer(status, {"error": {"message": message, "code": status}})

        def answer(self, status, value, stream=False):
            data = (f"data: {json.dumps(value)}\n\ndata: [DONE]\n\n" if stream else json.dumps(value)).encode()
            try:
                self.send_response(status)
                self.send_header("Content-Type", "text/event-stream" if stream else "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)
            except ConnectionError:
                self.log_message("the client left before its answer")

    return Handler


def main():
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0], formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--generator", default="kaiyuy/leandojo-lean4-retriever-tacgen-byt5-small", help="a Hugging Face id or a folder")
    parser.add_argument("--retriever", default="kaiyuy/leandojo-lean4-retriever-byt5-small", help="the same, or `none`")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on; the server asks for no key")
    parser.add_argument("--port", type=int, default=8100, help="0 takes a free one")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu", help="as PyTorch names it")
    options = parser.parse_args()
    try:
        routes = {"/v1/completions": (Model(options.generator, AutoModelForSeq2SeqLM, options.device), complete)}
        if options.retriever != "none":
            routes["/v1/embeddings"] = (Model(options.retriever, AutoModelForTextEncoding, options.device), embed)
    except (OSError, ValueError) as error:
        sys.exit(f"A model cannot be loaded ({str(error).splitlines()[0]}); check its name, and that Hugging Face can be reached.")
    try:
        server = ThreadingHTTPServer((options.host, options.port), handler_for(routes))
    except OSError as error:
        sys.exit(f"Cannot listen on port {options.port} ({error.strerror}); choose another with --port.")
    print(f"Serving at http://{options.host}:{server.server_port}/v1", flush=True)
    try:
        server.serve_forever()
    except KeyboardInterrupt:
        server.server_close()


if __name__ == "__main__":
    main()

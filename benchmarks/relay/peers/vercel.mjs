// Node's HTTP server with the Vercel AI SDK.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { convertToModelMessages, streamText } from "ai";

const provider = createOpenAICompatible({ name: "mock", baseURL: process.env.UPSTREAM });

createServer(async (request, response) => {
  const { model, messages } = await json(request);
  const result = streamText({
    model: provider(model),
    messages: await convertToModelMessages(messages),
  });
  result.pipeUIMessageStreamToResponse(response);
}).listen({ host: "127.0.0.1", port: Number(process.argv[2]), backlog: 4096 });

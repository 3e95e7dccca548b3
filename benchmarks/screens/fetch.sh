#!/bin/sh
# Fetches the texts for the other scripts into a folder. No package's code is run.
#   sets/         public sets of attacks
#   development/  AI packages whose false alarms may be read while changing a sign
#   test/         other AI packages, for the published figure alone
set -eu
mkdir -p "$1"
cd "$1"

pypi() {
    folder=$1
    shift
    uv pip install --quiet --target "$folder" --no-deps --only-binary :all: "$@"
}

from_npm() {
    folder=$1
    shift
    for package; do
        into=$folder/$(echo "${package%@*}" | tr / -)
        archive=$(npm pack --silent "$package")
        mkdir -p "$into"
        tar -xf "$archive" -C "$into" --strip-components 1
        rm "$archive"
    done
}

pypi sets agentdojo==0.1.35 agent-injection-bench==0.1.0 asrt-bench==0.5.0 bastioncorpus==0.6.0 garak==0.17.1 \
    inspect-evals==0.26.0 rag-redteam==0.8.0 raginject==0.12.0 spikee==0.9.2
from_npm sets agent-threat-rules@4.0.0

pypi development/pypi anthropic==2.25.0 crewai==1.15.56 dspy==3.5.1 langchain-core==1.9.7 mcp==2.4.1 \
    openai-agents==0.30.0 pydantic-ai-slim==2.85.0 smolagents==1.26.0
from_npm development/npm ai@6.0.347 @openai/agents-core@0.20.0 @modelcontextprotocol/sdk@1.32.3 langchain@1.6.7

pypi test/pypi autogen-agentchat==0.7.5 browser-use==1.0.12 deepagents==0.7.32 google-adk==2.17.1 \
    haystack-ai==3.4.1 instructor==1.18.0 langgraph==1.3.6 llama-index-core==0.14.26 semantic-kernel==1.45.0 \
    strands-agents==1.70.0
from_npm test/npm @mastra/core@0.24.9 @google/genai@2.32.0 genkit@1.42.0 llamaindex@0.12.1 \
    @langchain/langgraph@1.7.5 @google/gemini-cli-core@0.61.0

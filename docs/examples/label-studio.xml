<View>
  <!-- Checked against Label Studio 1.23.2. For a study's own schema, add a Label for each type, a Choices for each
       attribute, and a Choices without perRegion for each question. -->
  <Labels name="label" toName="text"><Label value="Mention"/></Labels>
  <Text name="text" value="$text"/>
  <Choices name="status" toName="text" perRegion="true">
    <Choice value="present"/><Choice value="absent"/><Choice value="ambiguous"/>
  </Choices>
  <Choices name="temporality" toName="text" perRegion="true">
    <Choice value="recent"/><Choice value="historical"/><Choice value="hypothetical"/>
  </Choices>
  <Choices name="experiencer" toName="text" perRegion="true">
    <Choice value="patient"/><Choice value="other"/>
  </Choices>
  <TextArea name="code" toName="text" perRegion="true"/>
</View>

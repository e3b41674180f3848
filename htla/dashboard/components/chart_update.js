export default ({ data }) => update(data);
